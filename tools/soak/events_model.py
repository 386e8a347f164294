"""Derives the expected events from the API's final state."""

from collections.abc import Iterator

from tools.soak.journal import Invariant, Violations
from tools.soak.readback import Account, Accounts
from tools.soak.recording_proxy import AckLog, MoneyEvent
from tools.soak.users import User

SMS_TRANSACTION_TYPES = ("transfer", "request", "refund")


def check_events(accounts: Accounts, ack_log: AckLog, violations: Violations) -> int:
    """Return the number of expected events and SMS."""
    expected_count = 0
    for user, account in accounts.items():
        money = ack_log.money.get(user.id, {})
        for row in account.rows:
            leg = row.leg
            kind = "money.in" if leg.amount_minor > 0 else "money.out"
            event = MoneyEvent(kind, row.id, leg.card_id, leg.amount_minor, row.balance_after_minor)
            expected_count += 1
            if money.get(row.sequence) != event:
                violations.add(
                    Invariant.EVENTS, f"{event} was delivered as {money.get(row.sequence)}"
                )
            if user.has_sms_receipts and leg.type in SMS_TRANSACTION_TYPES:
                expected_count += 1
                if (user.phone, row.reference) not in ack_log.sms_messages:
                    violations.add(Invariant.EVENTS, f"{user.phone} got no SMS for {row.id}")
        for sequence in money.keys() - {row.sequence for row in account.rows}:
            violations.add(
                Invariant.DURABILITY, f"{money[sequence]} was delivered, but is in no history"
            )
        for other in _list_lifecycle_events(user, account):
            expected_count += 1
            if other not in ack_log.lifecycle_events:
                violations.add(Invariant.EVENTS, f"{other} was not delivered")
    return expected_count


def _list_lifecycle_events(user: User, account: Account) -> Iterator[tuple[str, str, str]]:
    """Yield each object's first and last event. The final state does not determine the others."""
    for request in account.requests:
        for step in {"created", request["status"]} - {"pending"}:
            for user_id in (user.id, request["counterparty_id"]):
                yield user_id, f"request.{step}", request["id"]
    for direction, fundings in (("deposit", account.deposits), ("withdrawal", account.withdrawals)):
        for funding in fundings:
            for step in {"pending", funding["status"]}:
                yield user.id, f"{direction}.{step}", funding["id"]
    for debt in account.debts:
        yield user.id, "debt.created", debt["id"]
        if not debt["outstanding_minor"]:
            yield user.id, "debt.repaid", debt["id"]
