"""`make soak`"""

import gc
import secrets
import shutil
import signal
import tempfile
import time
from pathlib import Path
from typing import Any

import click

from shared.context import AppContext, install_context
from tools.soak.cluster import start_cluster
from tools.soak.mutations import MUTATIONS
from tools.soak.report import print_report
from tools.soak.run import RunConfig, check_invariants, run_operator_checks, run_soak


@click.command(context_settings={"show_default": True})
@click.option("--seed", type=int, help="Seeds the clients and the faults. Default: random.")
@click.option("--operations", default=60_000, type=click.IntRange(1), help="Minimum count.")
@click.option("--faults", default=30, type=click.IntRange(0), help="Faults that must take effect.")
@click.option("--minutes-max", default=RunConfig.minutes_max, help="Timeout of the load phase.")
@click.option("--people", "users", default=RunConfig.users, type=click.IntRange(10, 5000))
@click.option("--clients", default=RunConfig.clients, type=click.IntRange(1, 500))
@click.option(
    "--sabotage",
    "mutation",
    type=click.Choice(list(MUTATIONS)),
    help="Mutate the run's database first, to verify that the checker fails.",
)
def main(seed: int | None, mutation: str | None, **sizes: Any) -> None:
    """Check the invariants under fault injection, on a new stack. Exit 0 only if all hold."""
    install_context(AppContext.from_environment())
    seed = secrets.randbelow(10**9) if seed is None else seed
    config = RunConfig(seed, **sizes)
    started = time.monotonic()

    def report_progress(message: str) -> None:
        click.echo(f"{time.monotonic() - started:5.0f} s  {message}")

    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    # The journal only grows, and garbage collection passes over it would stall the clients.
    gc.set_threshold(200_000, 100, 100)
    # Not the system's temporary directory, which may be a tmpfs where fsync does nothing.
    data_directory = Path(tempfile.mkdtemp(prefix=".payzer-soak-", dir=Path.cwd()))
    report_progress(f"Seed {seed}. A failed run keeps its data and logs in {data_directory.name}.")
    with start_cluster(data_directory) as cluster:
        if mutation:
            cluster.run_sql(MUTATIONS[mutation])
        run_results = run_soak(cluster, config, report_progress)
        run_operator_checks(cluster, run_results.journal.violations)
    check_result = check_invariants(run_results)
    print_report(run_results, check_result)
    if check_result.violations.counts:
        raise click.ClickException(f"An invariant was violated, with seed {seed}.")
    shutil.rmtree(data_directory)
    report_progress(f"Every invariant held, with seed {seed}.")


main()
