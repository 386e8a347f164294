"""The phases of a run: sign-up, load with faults, settlement, read-back and checks."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from tools.soak.batches import send_transfer_batch
from tools.soak.client import Call, SoakClient
from tools.soak.cluster import Cluster
from tools.soak.events_model import check_events
from tools.soak.faults import FaultInjector
from tools.soak.http_client import Server
from tools.soak.journal import Invariant, Journal, Operation, Violations
from tools.soak.model import check_wallet
from tools.soak.payments import Action, Payments
from tools.soak.rails import Rails, clear_debts
from tools.soak.rails_model import check_rails, find_wrong_final_states
from tools.soak.readback import Account, Accounts, read_accounts, read_fundings
from tools.soak.recording_proxy import AckLog
from tools.soak.users import create_users

# An open funding may go fifteen minutes between checks.
SETTLE_SECONDS_MAX, FAST_SETTLE_SECONDS_MAX = 1000, 90
PROGRESS_SECONDS = 20
# A run starts with each action this many times, so that a short run includes the rare ones.
INITIAL_ROUND_COUNT = 4
_COUNT_OUTBOX_ROWS = "SELECT channel, last_error, count(*) FROM outbox GROUP BY 1, 2"
_MAKE_ALL_DUE = """
    UPDATE outbox SET due_at = now() WHERE id IN (SELECT id FROM outbox FOR UPDATE SKIP LOCKED);
    UPDATE fundings SET check_at = now() WHERE id IN (
        SELECT id FROM fundings WHERE rail <> 'bank' AND check_at > now() FOR UPDATE SKIP LOCKED
    )
"""


@dataclass(frozen=True)
class RunConfig:
    seed: int
    # The load continues until both counts are reached, or `minutes_max` elapses.
    operations: int
    faults: int
    minutes_max: float = 240
    users: int = 200
    clients: int = 96
    rails: bool = True
    # For tests: providers do not stall, and leases and timers expire at once after the load.
    skips_delays: bool = False


@dataclass
class RunResults:
    """The input of `check_invariants`."""

    journal: Journal
    accounts: Accounts
    ack_log: AckLog
    fired: Counter[str]
    load_seconds: float


@dataclass
class CheckResult:
    violations: Violations
    # The operations that were found to have taken effect.
    effective: list[Operation]
    expected_event_count: int


def run_soak(
    cluster: Cluster, config: RunConfig, report_progress: Callable[[str], None]
) -> RunResults:
    return asyncio.run(_run_phases(cluster, config, report_progress))


def run_operator_checks(cluster: Cluster, violations: Violations) -> None:
    """Run this after the read-back, because `reconcile` updates stale fundings."""
    checkpoint_path = cluster.stack.data_dir / "checkpoint.json"
    commands: list[tuple[str | Path, ...]] = [
        ("ledger", "checkpoint", checkpoint_path),
        # This rehashes every block that the workers sealed under fault injection.
        ("audit", "--checkpoint", checkpoint_path),
        ("reconcile",),
    ]
    for arguments in commands:
        completed = cluster.run_cli(*arguments)
        if completed.returncode:
            violations.add(Invariant.AUDIT, f"payzer {arguments[0]}:\n{completed.stdout}")


def check_invariants(run_results: RunResults) -> CheckResult:
    journal, accounts = run_results.journal, run_results.accounts
    violations = journal.violations.copy()
    effective = check_wallet(journal, accounts, violations) + check_rails(
        journal, accounts, violations
    )
    return CheckResult(
        violations, effective, check_events(accounts, run_results.ack_log, violations)
    )


async def _run_phases(
    cluster: Cluster, config: RunConfig, report_progress: Callable[[str], None]
) -> RunResults:
    async with _connect_servers(cluster) as (*servers, sandbox):
        report_progress(f"Signing up {config.users} users.")
        journal = Journal(
            await asyncio.to_thread(create_users, cluster, config.users, rails=config.rails)
        )
        completed_calls = deque[Call](maxlen=20_000)
        clients = [
            SoakClient(journal, servers, f"{config.seed} {number}", completed_calls)
            for number in range(config.clients)
        ]
        faults = FaultInjector(cluster, config.seed)
        payments = Payments()
        get_weights = payments.get_weights() | {send_transfer_batch: 0.3}
        if config.rails:
            get_weights |= Rails(payments, sandbox, skips_delays=config.skips_delays).get_weights()

        started = time.monotonic()
        await _generate_load(config, clients, get_weights, faults, report_progress)
        load_seconds = time.monotonic() - started

        for process in cluster.stack.processes.values():
            if process.has_died:
                journal.violations.add(
                    Invariant.AVAILABILITY, f"{process.name} died: see {process.log}"
                )

        report_progress("Waiting for the rails and the outbox.")
        await asyncio.to_thread(cluster.restart_apis)
        await _wait_for_settlement(cluster, config, clients[0])
        report_progress("Reading every account back.")
        accounts = await read_accounts(clients[0])
        return RunResults(journal, accounts, cluster.ack_log, faults.fired, load_seconds)


@asynccontextmanager
async def _connect_servers(cluster: Cluster) -> AsyncIterator[list[Server]]:
    """Yield the API instances and then the mock providers, with the proxies listening."""
    listeners = [await link.proxy.start_server() for link in cluster.links]
    servers = [Server(port) for port in (*cluster.api_ports, cluster.stack.port + 2)]
    try:
        yield servers
    finally:
        for server in servers:
            server.close()
        for listener in listeners:
            listener.close()
        for link in cluster.links:
            link.proxy.reset_connections()
        # Let the proxies' tasks observe the reset.
        await asyncio.sleep(0.1)


async def _generate_load(
    config: RunConfig,
    clients: list[SoakClient],
    get_weights: dict[Action, float],
    faults: FaultInjector,
    report_progress: Callable[[str], None],
) -> None:
    journal = clients[0].journal
    actions, weights = list(get_weights), list(accumulate(get_weights.values()))
    opening = actions * INITIAL_ROUND_COUNT
    deadline = time.monotonic() + config.minutes_max * 60

    def get_progress() -> float:
        return len(journal.operations) / config.operations

    async def run_client(client: SoakClient) -> None:
        while (
            opening
            or not injection_task.done()
            or (get_progress() < 1 and time.monotonic() < deadline)
        ):
            chosen = opening or client.random.choices(actions, cum_weights=weights)
            await chosen.pop()(client)

    async with asyncio.TaskGroup() as group:
        injection_task = group.create_task(
            faults.inject_faults(config.faults, get_progress, deadline)
        )
        client_tasks = [group.create_task(run_client(client)) for client in clients]
        while (await asyncio.wait(client_tasks, timeout=PROGRESS_SECONDS))[1]:
            report_progress(
                f"{len(journal.operations):,} operations, {faults.fired.total()} faults, "
                f"{journal.violations.counts.total()} violations."
            )


async def _wait_for_settlement(cluster: Cluster, config: RunConfig, client: SoakClient) -> None:
    """Wait until each funding has its expected final state, and then until the outbox is empty."""
    journal = client.journal
    seconds_max = FAST_SETTLE_SECONDS_MAX if config.skips_delays else SETTLE_SECONDS_MAX
    deadline = time.monotonic() + seconds_max
    accounts = {user: Account() for user in journal.users}

    async def wait_for_next_poll() -> None:
        if config.skips_delays:
            await asyncio.to_thread(cluster.run_sql, _MAKE_ALL_DUE)
        await asyncio.sleep(0.5 if config.skips_delays else 3)

    while time.monotonic() < deadline:
        for user, account in accounts.items():
            await read_fundings(client, user, account)
        if not any(find_wrong_final_states(journal, accounts)):
            break
        for user, account in accounts.items():
            if any(item["status"] in ("pending", "unknown") for item in account.withdrawals):
                await clear_debts(client, user, account)
        await wait_for_next_poll()
    deadline = time.monotonic() + seconds_max
    while left := await asyncio.to_thread(cluster.run_sql, _COUNT_OUTBOX_ROWS):
        if time.monotonic() > deadline:
            journal.violations.add(Invariant.AUDIT, f"the outbox still holds {left}")
            return
        await wait_for_next_poll()
