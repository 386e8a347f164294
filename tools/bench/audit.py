"""Times the hash chain and the audits on a large ledger."""

import time
from collections.abc import Callable

import click
import psutil

from api_server.ledger.audit import Finding, has_violations, run_timed_audit
from api_server.ledger.chain.keys import derive_signing_key
from api_server.ledger.chain.sealing import seal_ledger
from payzer.cli.terminal import print_table
from payzer.devstack.stack import Stack
from tools.bench.history import seed_history

ENTRIES_PER_USER = 10
NEW_TRANSFER_COUNT = 10_000
# Each of the first cards pays one minor unit to the next.
_POST_TRANSFERS = """
    WITH parties AS (
        SELECT c AS payer, lead(c) OVER (ORDER BY id) AS payee
        FROM cards c WHERE balance_minor > 0 ORDER BY id LIMIT %s
    )
    SELECT count(core.post_transaction('transfer', ARRAY[
        core.build_card_leg(payer, -1, (payee).user_id, 1),
        core.build_card_leg(payee, 1, (payer).user_id)
    ], 'Lunch')) FROM parties WHERE (payee).id IS NOT NULL
"""


def report_audit(stack: Stack, entry_count: int) -> None:
    stack.processes["worker"].kill()
    seed_history(stack, entry_count // ENTRIES_PER_USER)
    signing_key = derive_signing_key(stack.environment["PAYZER_LEDGER_SIGNING_KEY"])
    rows = [
        _measure_step(stack, "Sealing the whole ledger", lambda: seal_ledger(signing_key)),
        _measure_step(stack, "The timed audit, full", _run_passing_audit),
    ]
    with stack.connect_as_owner() as owner:
        owner.execute("UPDATE clock_state SET confirmed_at = now()")
        ((transfer_count,),) = owner.execute(_POST_TRANSFERS, [NEW_TRANSFER_COUNT])
    rows += [
        _measure_step(
            stack, f"Sealing {transfer_count:,} new transfers", lambda: seal_ledger(signing_key)
        ),
        _measure_step(stack, "The timed audit, incremental", _run_passing_audit),
    ]
    print_table([f"At {entry_count:,} entries", "Seconds", "CPU seconds"], rows)


def _run_passing_audit() -> list[Finding]:
    findings = run_timed_audit()
    if has_violations(findings):
        raise click.ClickException(f"The audit failed: {findings}")
    return findings


def _measure_step(stack: Stack, name: str, run_step: Callable[[], object]) -> list[str]:
    start_cpu_seconds, start_time = _get_cpu_seconds(stack), time.monotonic()
    run_step()
    seconds = time.monotonic() - start_time
    return [name, f"{seconds:.2f}", f"{_get_cpu_seconds(stack) - start_cpu_seconds:.2f}"]


def _get_cpu_seconds(stack: Stack) -> float:
    """Return the CPU time of this process and of PostgreSQL, with its exited backends."""
    postmaster = psutil.Process(stack.postgres.process.pid)
    processes = [postmaster, *postmaster.children()]
    return time.process_time() + sum(_get_process_cpu_seconds(process) for process in processes)


def _get_process_cpu_seconds(process: psutil.Process) -> float:
    try:
        return float(sum(process.cpu_times()[:4]))
    except psutil.NoSuchProcess:
        return 0
