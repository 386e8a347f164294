"""Times `payzer bank import` in both formats and at two file sizes, to check its scaling."""

import os
import subprocess
import sys
import time
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import click
import psutil

from payzer.cli.terminal import print_table
from payzer.client import Client
from payzer.devstack.stack import Stack
from payzer.mock_providers.bank.formats import Movement, write_camt_053, write_mt940

LINE_COUNTS = (10_000, 100_000)
WRITERS = {"camt.053": write_camt_053, "MT940": write_mt940}
LINES_PER_USER = 10
# Every tenth line has no reference, so it is posted to suspense.
UNMATCHED_INTERVAL = 10
_CREATE_USERS_SQL = """
    SELECT api.create_user('+199' || %(prefix)s || serial, 'US', 'Bench Payer', 'UTC', 'USD')
    FROM generate_series(1, %(users)s) serial
"""
_CREATE_DEPOSITS_SQL = """
    INSERT INTO fundings (id, user_id, card_id, direction, rail, amount_minor, currency, reference)
    SELECT gen_random_uuid(), user_id, id, 'deposit', 'bank', 1000, 'USD', core.generate_reference()
    FROM generate_series(1, %s), cards WHERE user_id = ANY (%s::uuid[])
    RETURNING reference
"""


def report_import(stack: Stack, line_counts: tuple[int, ...] = LINE_COUNTS) -> None:
    """Stops the worker during the run, and discards the import's outbox events."""
    Client(stack.sandbox_url).request_json("POST", "/bank/autopilot", {"on": False})
    worker = stack.processes["worker"]
    worker.kill()
    rows = []
    for format_name, line_count in product(WRITERS, line_counts):
        statement = _write_statement(stack, format_name, line_count)
        for run in ("First import", "Duplicate import"):
            seconds, cpu_seconds, peak_mib = _measure_import(stack, statement)
            cells = (f"{seconds:.1f}", f"{cpu_seconds:.1f}", f"{peak_mib:.0f}")
            file_mib = f"{statement.stat().st_size / 2**20:.0f}"
            rows.append([run, format_name, f"{line_count:,}", file_mib, *cells])
    with stack.connect_as_owner() as connection:
        connection.execute("TRUNCATE outbox")
    worker.start()
    click.echo()
    print_table(["Run", "Format", "Lines", "File MiB", "Seconds", "CPU seconds", "Peak MiB"], rows)


def _write_statement(stack: Stack, format_name: str, line_count: int) -> Path:
    # Keeps the phone numbers and the bank account of each statement distinct.
    prefix = f"{list(WRITERS).index(format_name)}{line_count}"
    with stack.connect_as_owner() as connection:
        user_rows = connection.execute(
            _CREATE_USERS_SQL, {"prefix": prefix, "users": line_count // LINES_PER_USER}
        )
        user_ids = [user_id for (user_id,) in user_rows]
        connection.execute("SET enable_seqscan = off")
        connection.execute("SET plan_cache_mode = force_generic_plan")
        references = connection.execute(_CREATE_DEPOSITS_SQL, (LINES_PER_USER, user_ids)).fetchall()
        connection.execute("TRUNCATE outbox")
    today = datetime.now(UTC).date()
    movements = [
        Movement(
            1000, f"Wallet top-up {reference * bool(index % UNMATCHED_INTERVAL)}", today, str(index)
        )
        for index, (reference,) in enumerate(references)
    ]
    path = stack.data_dir / f"statement-{prefix}"
    with path.open("w") as file:
        file.writelines(WRITERS[format_name](f"555{prefix}", "USD", 0, movements))
    return path


def _measure_import(stack: Stack, statement: Path) -> tuple[float, float, float]:
    """Return wall seconds, CPU seconds including PostgreSQL's, and peak RSS in MiB."""
    postgres_before = _get_exited_backends_cpu_seconds(stack)
    command = [sys.executable, "-m", "payzer", "bank", "import", "--new-account", str(statement)]
    started_at = time.perf_counter()
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"`payzer bank import` exited with {process.returncode}.")
    # ru_maxrss is in bytes on macOS, and in KiB on Linux.
    units_per_mib = 2**20 if sys.platform == "darwin" else 2**10
    seconds = time.perf_counter() - started_at
    time.sleep(1)
    postgres_seconds = _get_exited_backends_cpu_seconds(stack) - postgres_before
    return (
        seconds,
        usage.ru_utime + usage.ru_stime + postgres_seconds,
        usage.ru_maxrss / units_per_mib,
    )


def _get_exited_backends_cpu_seconds(stack: Stack) -> float:
    """A backend's CPU time is added to the postmaster's shortly after its connection closes."""
    times = psutil.Process(stack.processes["postgres"].pid).cpu_times()
    return times.children_user + times.children_system
