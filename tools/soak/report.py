"""Prints a run's counts and the result of each invariant."""

from collections import Counter

import click

from payzer.cli.terminal import print_table
from tools.soak.journal import Invariant
from tools.soak.rails_model import count_provider_behaviours
from tools.soak.run import CheckResult, RunResults

OUTCOMES = ("succeeded", "rejected", "unknown")


def print_report(run_results: RunResults, check_result: CheckResult) -> None:
    operations = run_results.journal.operations
    outcomes = Counter[tuple[str, str]]((item.kind, item.outcome) for item in operations)
    outcomes.update(("all", item.outcome) for item in operations)
    kinds = [*sorted({item.kind for item in operations}), "all"]
    click.echo()
    print_table(
        ("Operation", *OUTCOMES),
        [(kind, *(f"{outcomes[kind, item]:,}" for item in OUTCOMES)) for kind in kinds],
    )
    _print_counts(
        "Error code", Counter(item.error_code for item in operations if item.outcome == "rejected")
    )
    _print_counts("Fault that fired", run_results.fired)
    _print_counts(
        "Provider's behaviour", count_provider_behaviours(run_results.journal, run_results.accounts)
    )
    _print_counts("Per-request fault", run_results.journal.network_faults)

    unknown = [item for item in check_result.effective if item.outcome == "unknown"]
    recovered_count = sum(item.in_doubt and item.outcome == "succeeded" for item in operations)
    late_count = sum(item.error_code not in (None, "pin_required") for item in unknown)
    row_count = sum(len(account.rows) for account in run_results.accounts.values())
    click.echo(
        f"\n{len(operations):,} operations and {run_results.fired.total()} faults "
        f"in {run_results.load_seconds:.0f} s.\n"
        f"{recovered_count:,} succeeded after an attempt with an unknown outcome. "
        f"{len(unknown):,} unknown ones had taken effect, {late_count:,} of them after a "
        "rejected retry.\n"
        f"{row_count:,} rows of history were read back. "
        f"{check_result.expected_event_count:,} events and SMS were expected, and "
        f"{run_results.ack_log.duplicate_count:,} were duplicated.\n"
    )
    for invariant in Invariant:
        if count := check_result.violations.counts[invariant]:
            click.secho(f"FAIL  {invariant} ({count:,} found)", fg="red")
            for example in check_result.violations.examples[invariant]:
                click.echo(f"        {example}")
        else:
            click.echo(f"ok    {invariant}")


def _print_counts[Name](heading: str, counts: Counter[Name]) -> None:
    if counts:
        click.echo()
        print_table(
            (heading, "times"), [(name, f"{item:,}") for name, item in counts.most_common()]
        )
