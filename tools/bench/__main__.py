"""`make bench`. Pass a command and options as `make bench ARGS="load --rounds 1"`."""

from functools import partial
from pathlib import Path

import click

from tools.bench.audit import report_audit
from tools.bench.checkouts import THIS_CHECKOUT, Checkout
from tools.bench.cold_start import WINDOW_SECONDS, report_cold_start
from tools.bench.comparison import compare_checkouts
from tools.bench.footprint import report_footprint
from tools.bench.importer import report_import
from tools.bench.live import report_event_latency, report_idle_sockets
from tools.bench.margin_replay import read_ecb_history, report_margin_replay
from tools.bench.routes import report_routes
from tools.bench.sandboxes import run_in_fresh_stack
from tools.bench.scale import SMALL_USER_COUNT, measure_at_scale, report_scale
from tools.bench.throughput import report_throughput
from tools.bench.workloads import WORKLOADS


@click.group(invoke_without_command=True)
@click.pass_context
def main(context: click.Context) -> None:
    """Run a benchmark. With no command, run `load` and then `routes`."""
    if context.invoked_subcommand is None:
        context.invoke(benchmark_load)
        context.invoke(benchmark_routes)


@main.command("load")
@click.option("--seconds", default=5, show_default=True, help="Duration of each measurement.")
@click.option("--rounds", default=3, show_default=True, help="The median is reported.")
@click.option("--only", default="", help="Run only the workloads whose name contains this.")
def benchmark_load(seconds: int, rounds: int, only: str) -> None:
    """Measure hot-path throughput at 32 connections, relative to pgbench."""
    throughput = partial(report_throughput, seconds=seconds, round_count=rounds, name_filter=only)
    run_in_fresh_stack(throughput, report_footprint)


@main.command("compare")
@click.argument(
    "directory", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)
@click.option(
    "--python",
    "interpreter",
    type=click.Path(dir_okay=False, path_type=Path),
    help="An interpreter with DIRECTORY's dependencies.  [default: DIRECTORY/.venv/bin/python]",
)
@click.option(
    "--row",
    "rows",
    type=click.Choice(list(WORKLOADS)),
    multiple=True,
    help="A workload to run. Repeat it for several.  [default: all]",
)
@click.option("--seconds", type=click.IntRange(1), default=5, show_default=True)
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True)
def benchmark_comparison(
    directory: Path, interpreter: Path | None, rows: tuple[str, ...], seconds: int, rounds: int
) -> None:
    """Run this checkout and the one in DIRECTORY in turns, under the same load."""
    interpreter = (interpreter or directory / ".venv/bin/python").absolute()
    if not interpreter.exists():
        raise click.UsageError(f"{interpreter} does not exist. Name an interpreter with --python.")
    checkouts = [THIS_CHECKOUT, Checkout("other", directory, interpreter)]
    selected_rows = [name for name in WORKLOADS if name in rows or not rows]
    compare_checkouts(checkouts, selected_rows, seconds, rounds)


@main.command("cold")
@click.option("--seconds", type=click.IntRange(WINDOW_SECONDS), default=120, show_default=True)
def benchmark_cold_start(seconds: int) -> None:
    """Measure a new database's first transfers, with no ANALYZE, against its steady rate."""
    report_cold_start(THIS_CHECKOUT, seconds)


@main.command("routes")
@click.option("--rounds", default=5, show_default=True)
def benchmark_routes(rounds: int) -> None:
    """Measure every route's latency, one request at a time."""
    run_in_fresh_stack(partial(report_routes, round_count=rounds))


@main.command("scale")
@click.option(
    "--users", default=1_000_000, show_default=True, help="User count of the large database."
)
@click.option("--rounds", default=5, show_default=True)
def benchmark_scale(users: int, rounds: int) -> None:
    """Compare latency on a large and a small database. Needs about 10 minutes and 10 GB."""
    sizes = (users, SMALL_USER_COUNT)
    report_scale(
        *(
            run_in_fresh_stack(partial(measure_at_scale, user_count=size, round_count=rounds))
            for size in sizes
        )
    )


@main.command("audit")
@click.option("--entries", type=click.IntRange(1000), default=10_000_000, show_default=True)
def benchmark_audit(entries: int) -> None:
    """Time sealing, and the full and the incremental audit. Needs about 15 minutes and 10 GB."""
    run_in_fresh_stack(partial(report_audit, entry_count=entries))


@main.command("live")
def benchmark_live() -> None:
    """Measure commit-to-socket latency, and the memory use of 5,000 idle sockets."""
    run_in_fresh_stack(report_event_latency, report_idle_sockets)


@main.command("importer")
def benchmark_importer() -> None:
    """Measure the import of a 100,000-line bank statement."""
    run_in_fresh_stack(report_import)


@main.command("margins")
@click.argument("history_path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def replay_margins(history_path: Path) -> None:
    """Count how often a customer who knows the next fixing gains, over an ECB history CSV."""
    run_in_fresh_stack(partial(report_margin_replay, history=read_ecb_history(history_path)))


if __name__ == "__main__":
    main()
