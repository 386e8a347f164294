"""Simulates the bank's counterparties: users who pay their deposits, and the operator, who sends
batches and imports statements with the same functions that `payzer bank` calls."""

from collections import defaultdict
from itertools import groupby
from textwrap import wrap

import gevent
from gevent.lock import RLock
from sqlalchemy import select

from api_server.funding.rails.bank import batches, importer, queries
from api_server.funding.rails.bank.parsing import read_statements
from api_server.funding.rails.bank.settings import BankSettings
from api_server.funding.tables import fundings
from api_server.infrastructure import database
from api_server.infrastructure.currencies import get_exponents
from payzer.mock_providers.bank import formats, ledger
from payzer.mock_providers.rails import outcomes
from payzer.mock_providers.rails.outcomes import SimulatedOutcome, get_simulated_outcome
from payzer.mock_providers.rails.scheduler import schedule_step
from payzer.mock_providers.rails.store import Document, DocumentStore, begin_transaction
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.logging import log

POLL_SECONDS = 1
switches, handled_references = DocumentStore("bank switch"), DocumentStore("bank reference")
_iteration_lock = RLock()


def set_enabled(is_enabled: bool) -> None:
    """Enable or disable the simulator. Block until its current iteration ends."""
    with _iteration_lock:
        switches.put("autopilot", {"on": is_enabled})


def run_simulator() -> None:
    while True:
        gevent.sleep(POLL_SECONDS)
        try:
            with _iteration_lock:
                if (switches.get("autopilot") or {"on": True})["on"]:
                    run_iteration()
        except Exception as error:
            log.warning("bank simulator iteration failed", error=error)


def require_sandbox_database() -> None:
    """Raise `no_play_money` for a live database: mock statements would credit real accounts."""
    if queries.is_live_database():
        raise ApiError(
            ErrorCode.NO_PLAY_MONEY, "The mock bank does not run against a live database."
        )


def run_iteration() -> None:
    require_sandbox_database()
    query = select(
        fundings.c.reference, fundings.c.direction, fundings.c.currency, fundings.c.amount_minor
    ).where(fundings.c.is_open, fundings.c.rail == "bank")
    new_fundings = [
        row for row in database.fetch_all(query) if not handled_references.get(row.reference)
    ]
    for funding in new_fundings:
        if funding.direction == "deposit":
            _simulate_deposit(funding.reference, funding.currency, funding.amount_minor)
    if any(funding.direction == "withdrawal" for funding in new_fundings):
        batches.open_batches()
        for batch in batches.list_unpaid_batches():
            payments = formats.read_payments(batches.build_payment_file(batch), batch.currency)
            for reference, amount_minor in payments:
                _simulate_payout(reference, batch.currency, amount_minor)
            batches.mark_batch_written(batch)
    _deliver_statements()


def _simulate_deposit(reference: str, currency: str, amount_minor: int) -> None:
    outcome = get_simulated_outcome(amount_minor)
    sign = {SimulatedOutcome.PAY_SHORT: -1, SimulatedOutcome.PAY_OVER: 1}.get(outcome, 0)
    # Payers type references in lower case and in groups.
    text = f"Top-up for my wallet, {' '.join(wrap(reference.lower(), 4))}"
    _book_transfer(reference, currency, amount_minor + sign * (amount_minor // 2), text, outcome)


def _simulate_payout(reference: str, currency: str, amount_minor: int) -> None:
    if not handled_references.get(reference):
        _book_transfer(
            reference,
            currency,
            -amount_minor,
            f"Payout {reference}",
            get_simulated_outcome(amount_minor),
        )


def _book_transfer(
    reference: str, currency: str, amount_minor: int, text: str, outcome: SimulatedOutcome
) -> None:
    """Book a transfer. A bank rejects one by returning it, so FAIL is an immediate return."""
    is_delayed = outcome in (
        SimulatedOutcome.STALL,
        SimulatedOutcome.TIME_OUT,
        SimulatedOutcome.PAY_LATE,
    )
    with begin_transaction():
        handled_references.put(reference, {"outcome": outcome})
        if outcome is SimulatedOutcome.WAIT:
            return
        if is_delayed:
            schedule_step(outcomes.STALL_SECONDS, ledger.book_line, currency, amount_minor, text)
        else:
            ledger.book_line(
                currency,
                amount_minor,
                "No reference" if outcome is SimulatedOutcome.NEED_REVIEW else text,
            )
        if outcome in (SimulatedOutcome.FAIL, SimulatedOutcome.RETURN_LATE):
            delay = outcomes.RETURN_SECONDS if outcome is SimulatedOutcome.RETURN_LATE else 0
            schedule_step(
                delay, ledger.book_line, currency, -amount_minor, f"Returned: {reference}"
            )


def _deliver_statements() -> None:
    """Import undelivered lines. After a crash they are imported again, which is idempotent."""
    by_currency = defaultdict(list)
    for line in ledger.lines.list_by_owner("undelivered"):
        by_currency[line["currency"]].append(line)
    for lines in by_currency.values():
        line_outcomes = {get_simulated_outcome(abs(line["amount_minor"])) for line in lines}
        if SimulatedOutcome.REORDER in line_outcomes:
            # Import this line's statement before the preceding one.
            runs = groupby(
                lines,
                lambda line: (
                    get_simulated_outcome(abs(line["amount_minor"])) is SimulatedOutcome.REORDER
                ),
            )
            for run in [list(run) for is_early, run in runs if is_early]:
                _import_lines(run)
        _import_lines(lines)
        if SimulatedOutcome.DUPLICATE in line_outcomes:
            _import_lines(lines)
        with begin_transaction():
            for line in lines:
                ledger.lines.put(line["id"], line, "delivered")


def _import_lines(lines: list[Document]) -> None:
    currency = lines[0]["currency"]
    account = get_settings(BankSettings).accounts[currency].number
    statement = formats.write_camt_053(
        account, currency, lines[0]["before_minor"], ledger.build_movements(lines)
    )
    importer.record_statements(read_statements(formats.create_file(statement), get_exponents()))
    importer.book_pending_lines()
