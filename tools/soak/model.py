"""Checks the API's final state against the journal. It shares no code with the services, and does
not read the database."""

from collections import Counter, defaultdict
from typing import cast

from tools.soak.journal import Invariant, Journal, Leg, Operation, Violations
from tools.soak.matching import Result, match_results
from tools.soak.readback import Account, Accounts, Row
from tools.soak.users import BALANCE_MAX_MINOR, OPENING_MINOR, SENT_MAX_MINOR, User

PAYMENT_KINDS = ("transfer", "move", "refund", "request payment")
FINAL_STATUSES = {"decline request": "declined", "cancel request": "cancelled"}


def check_wallet(journal: Journal, accounts: Accounts, violations: Violations) -> list[Operation]:
    """Returns the payments that took effect."""
    payments = [item for item in journal.operations if item.kind.startswith(PAYMENT_KINDS)]
    matched = match_results(payments, _collect_transactions(accounts), violations)
    _check_receipts(matched, accounts, violations)
    _check_balances(matched, accounts, violations)
    _check_races(matched, violations)
    _check_atomic_batches(payments, matched, violations)
    _check_requests(journal, matched, accounts, violations)
    _check_cards(journal, accounts, violations)
    for user, account in accounts.items():
        _check_history(user, account, violations)
    return list(matched)


def _get_legs(payment: Operation) -> tuple[Leg, ...]:
    return cast("tuple[Leg, ...]", payment.effect)


def _collect_transactions(accounts: Accounts) -> list[Result]:
    """Build each payment from the histories of both parties."""
    sides: dict[str, list[Row]] = defaultdict(list)
    for account in accounts.values():
        for row in account.rows:
            if row.leg.type != "faucet" and not row.funding_id:
                sides[row.id].append(row)
    return [
        Result(
            transaction_id,
            rows[0].match_key,
            tuple(sorted(row.leg for row in rows)),
            rows[0].created_at,
        )
        for transaction_id, rows in sides.items()
    ]


def _check_receipts(
    matched: dict[Operation, Result], accounts: Accounts, violations: Violations
) -> None:
    for payment, result in matched.items():
        if payment.receipt:
            sequence, balance_after_minor = payment.receipt
            actual = accounts[payment.user].rows[sequence - 1 : sequence]
            if [(item.id, item.balance_after_minor) for item in actual] != [
                (result.id, balance_after_minor)
            ]:
                violations.add(
                    Invariant.LEDGER, f"{payment} was told {payment.receipt}, not {actual}"
                )


def _check_balances(
    matched: dict[Operation, Result], accounts: Accounts, violations: Violations
) -> None:
    """A card's balance is its opening balance plus the expected legs plus the funding entries,
    which `rails_model` checks. A closed card's must be 0."""
    expected = Counter[str]()
    actual = Counter[str]()
    for payment in matched:
        for leg in _get_legs(payment):
            expected[leg.card_id] += leg.amount_minor
    for user, account in accounts.items():
        actual.update(account.balances)
        expected.update(dict.fromkeys(user.cards.values(), OPENING_MINOR))
        for row in account.rows:
            if row.funding_id:
                expected[row.leg.card_id] += row.leg.amount_minor
    for card_id in expected.keys() | actual.keys():
        if expected[card_id] != actual[card_id]:
            violations.add(
                Invariant.LEDGER, f"card {card_id} holds {actual[card_id]}, not {expected[card_id]}"
            )


def _check_history(user: User, account: Account, violations: Violations) -> None:
    """Replay the history: sequences have no gaps, balances are running sums, and limits hold."""
    balances = Counter[str]()
    sent_minor = 0
    for sequence, row in enumerate(account.rows, 1):
        leg = row.leg
        balances[leg.card_id] += leg.amount_minor
        if (row.sequence, row.balance_after_minor) != (sequence, balances[leg.card_id]):
            violations.add(
                Invariant.LEDGER, f"row {sequence} does not follow from those before: {row}"
            )
            return
        if row.balance_after_minor < 0:
            violations.add(Invariant.CONCURRENCY, f"overdrawn by {row}")
        if user.is_capped and leg.type != "move":
            if leg.type != "refund":
                sent_minor -= min(leg.amount_minor, 0)
            if sent_minor > SENT_MAX_MINOR or balances.total() > BALANCE_MAX_MINOR:
                violations.add(Invariant.CONCURRENCY, f"a cap was passed by {row}")
                return


def _check_races(matched: dict[Operation, Result], violations: Violations) -> None:
    """A quote or request is paid at most once, and refunds do not exceed the payment."""
    uses = Counter(item.quote_id for item in matched if item.quote_id)
    uses.update(item.subject or "" for item in matched if item.kind.startswith("request payment"))
    for used_id, count in uses.items():
        if count > 1:
            violations.add(
                Invariant.CONCURRENCY, f"quote or request {used_id} was paid {count} times"
            )
    refunded = Counter[str | None]()
    for payment in matched:
        if payment.kind.startswith("refund"):
            refunded[payment.subject] -= min(leg.amount_minor for leg in _get_legs(payment))
    for payment, result in matched.items():
        if refunded[result.id] and refunded[result.id] > max(
            leg.amount_minor for leg in _get_legs(payment)
        ):
            violations.add(Invariant.CONCURRENCY, f"{payment} was refunded {refunded[result.id]}")


def _check_atomic_batches(
    payments: list[Operation], matched: dict[Operation, Result], violations: Violations
) -> None:
    posted = {payment.atomic_batch for payment in matched}
    unposted = {payment.atomic_batch for payment in payments if payment not in matched}
    for number in (posted & unposted) - {None}:
        violations.add(Invariant.LEDGER, f"all-or-nothing batch {number} was posted in part")


def _check_requests(
    journal: Journal, matched: dict[Operation, Result], accounts: Accounts, violations: Violations
) -> None:
    actual = [(user, item) for user, account in accounts.items() for item in account.requests]
    results = [
        Result(
            item["id"],
            item["note"],
            (user.id, item["counterparty_id"], item["amount_minor"], item["currency"]),
        )
        for user, item in actual
    ]
    match_results(
        (item for item in journal.operations if item.kind == "request"), results, violations
    )

    certain: dict[str | None, set[str]] = defaultdict(set)
    possible: dict[str | None, set[str]] = defaultdict(set)
    for operation in journal.operations:
        if operation.kind in FINAL_STATUSES and operation.outcome != "rejected":
            endings = certain if operation.outcome == "succeeded" else possible
            endings[operation.subject].add(FINAL_STATUSES[operation.kind])
        elif operation.kind.startswith("request payment") and operation in matched:
            certain[operation.subject].add("paid")
    for _, request in actual:
        confirmed = certain[request["id"]]
        allowed = confirmed or {"pending", *possible[request["id"]]}
        if len(confirmed) > 1 or request["status"] not in allowed:
            violations.add(
                Invariant.CONCURRENCY,
                f"request {request['id']} is {request['status']}; its users were told {allowed}",
            )


def _check_cards(journal: Journal, accounts: Accounts, violations: Violations) -> None:
    changes = [item for item in journal.operations if item.kind.endswith(" card")]
    may_be_closed = {item.subject for item in changes if item.outcome != "rejected"}
    for change in changes:
        if change.outcome == "succeeded":
            listed = accounts[change.user].balances
            if change.kind == "close card":
                is_undone = change.subject in listed
            else:
                is_undone = change.result_id not in listed and change.result_id not in may_be_closed
            if is_undone:
                violations.add(Invariant.DURABILITY, f"{change} has been undone")
