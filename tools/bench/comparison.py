"""Runs checkouts in turns under the same load, and reports their ratios."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import click

from payzer.cli.terminal import print_table
from tools.bench.checkouts import Checkout, Sandbox, start_sandbox
from tools.bench.measurement import Measurement, measure_workload, prepare_sandbox
from tools.bench.reporting import HEADINGS, format_cells
from tools.bench.workloads import WORKLOADS

# The rounds of one workload, by checkout name. The last checkout is the baseline.
type Rounds = dict[str, list[Measurement]]


def compare_checkouts(
    checkouts: Sequence[Checkout], workload_names: Sequence[str], seconds: int, round_count: int
) -> None:
    results: dict[str, Rounds] = {}
    with ExitStack() as running, ThreadPoolExecutor() as pool:
        sandboxes = [running.enter_context(start_sandbox(checkout)) for checkout in checkouts]
        try:
            for name in workload_names:
                user_count = WORKLOADS[name].user_count
                list(pool.map(partial(prepare_sandbox, user_count=user_count), sandboxes))
                results[name] = _measure_in_turns(sandboxes, name, seconds, round_count)
        finally:
            _print_results(results)
    click.echo("\nEvery ledger passed its audit.")


def _measure_in_turns(
    sandboxes: Sequence[Sandbox], workload_name: str, seconds: int, round_count: int
) -> Rounds:
    rounds: Rounds = {sandbox.name: [] for sandbox in sandboxes}
    for round_index in range(round_count):
        # Alternate the order, so that drift in the machine's speed favors neither.
        for sandbox in sandboxes[:: -1 if round_index % 2 else 1]:
            workload = WORKLOADS[workload_name]
            if workload.is_batch and sandbox is sandboxes[-1]:
                # Batches are compared with the baseline's single transfers.
                workload = WORKLOADS["spread"]
            measurement = measure_workload(
                sandbox, workload, seconds, f"{workload_name} {round_index}"
            )
            rounds[sandbox.name].append(measurement)
            rate = measurement.operations_per_second
            click.echo(f"{workload_name}, {sandbox.name}: {rate:,.0f} a second", err=True)
    return rounds


def _print_results(results: dict[str, Rounds]) -> None:
    rows = []
    for workload_name, rounds in results.items():
        baseline_rates = [run.operations_per_second for run in [*rounds.values()][-1]]
        rows += [
            [workload_name, checkout_name, *format_cells(runs, baseline_rates)]
            for checkout_name, runs in rounds.items()
        ]
    click.echo()
    print_table(["Workload", "Checkout", *HEADINGS], rows)
