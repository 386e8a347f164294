"""Derives each funding's expected final state from the mock provider's scripted outcome."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

from payzer.mock_providers.rails.outcomes import SimulatedOutcome, get_simulated_outcome
from tools.soak.journal import Invariant, Journal, Operation, Violations
from tools.soak.matching import Result, match_results
from tools.soak.rail_settings import HOLD_SECONDS
from tools.soak.readback import Accounts
from tools.soak.users import User

type Funding = dict[str, Any]
# A hold starts a few statements before its deposit's `updated_at` is set.
SETTLEMENT_TOLERANCE_SECONDS = 1


class FinalState(NamedTuple):
    status: str
    settled_minor: int = 0


FAILED, RETURNED, PENDING = FinalState("failed"), FinalState("returned"), FinalState("pending")


def check_rails(journal: Journal, accounts: Accounts, violations: Violations) -> list[Operation]:
    """Returns the deposits and withdrawals that were opened."""
    results = [
        Result(
            item["id"],
            (user.id, direction, item["rail"], item["amount_minor"], item["currency"]),
            item["card_id"],
        )
        for user, direction, item in _iterate_fundings(accounts)
    ]
    requested = (
        item for item in journal.operations if item.kind.startswith(("deposit", "withdrawal"))
    )
    matched = match_results(requested, results, violations)
    for description in find_wrong_final_states(journal, accounts):
        violations.add(Invariant.RAILS, description)
    _check_postings(accounts, violations)
    _check_hold_periods(accounts, violations)
    _check_repayments(journal, accounts, violations)
    return list(matched)


def find_wrong_final_states(journal: Journal, accounts: Accounts) -> Iterator[str]:
    cancels = {
        item.subject: item.outcome for item in journal.operations if item.kind.startswith("cancel")
    }
    for _, direction, funding in _iterate_fundings(accounts):
        allowed = _get_allowed_states(funding, journal.scripted_outcomes.get(funding["id"]))
        match cancels.get(funding["id"]):
            case "succeeded":
                allowed = {FAILED}
            case "unknown":
                allowed.add(FAILED)
        if (final_state := FinalState(funding["status"], funding["settled_minor"])) not in allowed:
            yield (
                f"{funding['rail']} {direction} {funding['id']} of {funding['amount_minor']} "
                f"is {final_state}, not one of {allowed}"
            )
        elif funding["held_minor"]:
            yield f"deposit {funding['id']} still has {funding['held_minor']} on hold"


def count_provider_behaviours(journal: Journal, accounts: Accounts) -> Counter[str]:
    """Count the simulated outcomes, excluding cancelled fundings."""
    return Counter(
        f"{funding['rail']}: {_describe_outcome(journal, funding)}"
        for _, _, funding in _iterate_fundings(accounts)
        if funding["reason"] != "cancelled"
    )


def _describe_outcome(journal: Journal, funding: Funding) -> str:
    outcome = get_simulated_outcome(funding["amount_minor"])
    return journal.scripted_outcomes.get(funding["id"]) or outcome.name.lower().replace("_", " ")


def _iterate_fundings(accounts: Accounts) -> Iterator[tuple[User, str, Funding]]:
    for user, account in accounts.items():
        yield from ((user, "deposit", item) for item in account.deposits)
        yield from ((user, "withdrawal", item) for item in account.withdrawals)


def _get_allowed_states(funding: Funding, scripted_outcome: str | None) -> set[FinalState]:
    amount, half = funding["amount_minor"], funding["amount_minor"] // 2
    match scripted_outcome or get_simulated_outcome(amount):
        case "pays short" | "pays over":
            # Rounding to whole satoshis can lose one minor unit.
            paid = half if scripted_outcome == "pays short" else amount + half
            return {FinalState("settled", paid), FinalState("settled", paid - 1)}
        case "never pays" | "pays, and the coins are dropped":
            return {FAILED}
        case "is reversed" | SimulatedOutcome.RETURN_LATE:
            return {RETURNED}
        case SimulatedOutcome.FAIL:
            # A bank reports a failure by returning the money.
            return {RETURNED if funding["rail"] == "bank" else FAILED}
        case SimulatedOutcome.PAY_SHORT:
            return {FinalState("settled", amount - half)}
        case SimulatedOutcome.PAY_OVER:
            return {FinalState("settled", amount + half)}
        case SimulatedOutcome.WAIT:
            # It is never paid, and eventually expires.
            return {PENDING, FAILED}
    return {FinalState("settled", amount)}


def _check_postings(accounts: Accounts, violations: Violations) -> None:
    """A funding's card entries minus its outstanding debt must equal its settled amount."""
    unexplained = Counter[tuple[str, str, str]]()
    for user, account in accounts.items():
        for row in account.rows:
            if row.funding_id:
                unexplained[user.id, row.funding_id, row.leg.currency] += row.leg.amount_minor
        for debt in account.debts:
            key = (user.id, debt["funding_id"], debt["currency"])
            unexplained[key] -= debt["outstanding_minor"]
    for user, direction, funding in _iterate_fundings(accounts):
        sign = 1 if direction == "deposit" else -1
        unexplained[user.id, funding["id"], funding["currency"]] -= sign * funding["settled_minor"]
    for (_, funding_id, currency), amount in unexplained.items():
        if amount:
            violations.add(
                Invariant.LEDGER, f"funding {funding_id} posted {amount} {currency} too much"
            )


def _check_hold_periods(accounts: Accounts, violations: Violations) -> None:
    """A Moov deposit reaches a card no sooner than `HOLD_SECONDS` after it settled. A later return
    changes `updated_at`, so for a returned deposit the lower bound is `created_at`."""
    for account in accounts.values():
        deposits = {deposit["id"]: deposit for deposit in account.deposits}
        for row in account.rows:
            deposit = deposits.get(row.funding_id)
            if row.leg.type != "deposit" or not deposit or deposit["rail"] != "moov":
                continue
            field = "updated_at" if deposit["status"] == "settled" else "created_at"
            held_seconds = row.created_at - datetime.fromisoformat(deposit[field]).timestamp()
            if held_seconds < HOLD_SECONDS - SETTLEMENT_TOLERANCE_SECONDS:
                violations.add(
                    Invariant.RAILS,
                    f"deposit {deposit['id']} was held for {held_seconds:.1f} s only",
                )


def _check_repayments(journal: Journal, accounts: Accounts, violations: Violations) -> None:
    """A rail credit repays debts automatically, so a repayment after one is ambiguous."""
    requested, ambiguous = Counter[object](), Counter[object]()
    for account in accounts.values():
        follows_credit = False
        for before, row in pairwise(account.rows):
            if before.leg.type != "debt_repayment":
                follows_credit = bool(before.funding_id) and before.leg.amount_minor > 0
            if row.leg.type == "debt_repayment":
                counter = ambiguous if follows_credit else requested
                counter[row.funding_id, -row.leg.amount_minor] += 1
    reported = Counter(
        (item.effect, item.outcome) for item in journal.operations if item.kind == "repay debt"
    )
    for repayment in {effect for effect, _ in reported} | requested.keys():
        done, unknown = reported[repayment, "succeeded"], reported[repayment, "unknown"]
        if requested[repayment] + ambiguous[repayment] < done:
            violations.add(Invariant.DURABILITY, f"the repayment {repayment} is gone")
        elif requested[repayment] > done + unknown:
            invariant = Invariant.IDEMPOTENCY if done + unknown else Invariant.REJECTION
            violations.add(
                invariant, f"the repayment {repayment} was made {requested[repayment]} times"
            )
