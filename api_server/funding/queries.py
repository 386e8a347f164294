"""Typed wrappers of the funding SQL functions, and typed reads of the funding tables."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from datetime import timedelta
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, Executable, Integer, literal_column, select

from api_server.funding.rail_interface import DepositInstructions, FundingStatusUpdate
from api_server.funding.records import (
    AccountReviewStatus,
    Direction,
    FundingPageRequest,
    FundingRecord,
    FundingSummary,
    PaymentMethodRecord,
    RepaymentRequest,
    Route,
)
from api_server.funding.settings import FundingSettings
from api_server.funding.tables import debts, fundings, holds
from api_server.identity.auth.pins import PinState
from api_server.infrastructure import database
from api_server.infrastructure.database import FunctionResult, encode_json
from api_server.infrastructure.database.functions import (
    fetch_record,
    fetch_records,
    fetch_result,
    fetch_value,
)
from api_server.web.idempotency import IdempotentCall

MAX_PENDING_DEPOSITS = 20
# A literal and not a parameter, so that the planner can use the partial indexes.
ZERO = literal_column("0", Integer)
# Their columns are the fields of HoldRecord and DebtRecord.
OPEN_HOLDS = (
    select(
        holds.c.number.label("position"),
        holds.c.held_minor.label("amount_minor"),
        *holds.c["id", "user_id", "reason", "funding_id", "currency", "created_at", "release_at"],
        fundings.c.reference,
    )
    .outerjoin_from(holds, fundings, fundings.c.id == holds.c.funding_id)
    .where(holds.c.held_minor > ZERO)
)
ALL_DEBTS = select(
    debts.c.number.label("position"),
    *(column for column in debts.c if column.name != "number"),
    *fundings.c["reference", "reason", "card_id"],
    *(
        fundings.c[name].label(f"funding_{name}")
        for name in ("direction", "amount_minor", "created_at")
    ),
).join_from(debts, fundings, fundings.c.id == debts.c.funding_id)


@dataclass(frozen=True, slots=True, kw_only=True)
class FundingOrder:
    """A `core.funding_order`."""

    user_id: str
    session_id: str
    key: str
    fingerprint: str
    # The configured rails that support `currency` in this direction.
    rails: list[str]
    amount_minor: int
    currency: str
    card_id: str | None
    payment_method_id: str | None
    rail: str | None = None
    pin_state: PinState | None = None


@dataclass(frozen=True, slots=True)
class DepositTerms:
    """The body of a successful dry run of `create_deposit`."""

    rail: str
    method_kind: str | None
    tier: str


@dataclass(frozen=True, slots=True)
class PreparedDeposit:
    id: str
    hold_seconds: int
    instructions: DepositInstructions


@dataclass(frozen=True, slots=True)
class Holding:
    currency: str
    holder: str
    amount_minor: Decimal


def list_records[Record](
    record_type: Callable[..., Record], statement: Executable, connection: Connection | None = None
) -> list[Record]:
    """Return each row of `statement` as a `record_type`, whose fields are its columns."""
    rows = connection.execute(statement).all() if connection else database.fetch_all(statement)
    return [record_type(**row._asdict()) for row in rows]


def list_fundings(statement: Executable) -> list[FundingRecord]:
    return list_records(FundingRecord, statement)


def list_payment_methods(
    statement: Executable, connection: Connection | None = None
) -> list[PaymentMethodRecord]:
    return list_records(PaymentMethodRecord, statement, connection)


def _build_funding(**columns: Any) -> FundingRecord:
    """Build a record from a whole `fundings` row, which also has columns that only SQL uses."""
    return FundingRecord(**{field.name: columns[field.name] for field in fields(FundingRecord)})


def create_deposit(
    order: FundingOrder, settings: FundingSettings, deposit: PreparedDeposit | None = None
) -> FunctionResult:
    """Without `deposit` this is a dry run, whose body is a `DepositTerms` unless it is a replay."""
    instructions = deposit and encode_json(
        {"id": deposit.id, "hold_seconds": deposit.hold_seconds} | asdict(deposit.instructions)
    )
    return fetch_result(
        "api.create_deposit",
        order=encode_json(order),
        max_pending=MAX_PENDING_DEPOSITS,
        new_account_caps=encode_json(settings.deposit_cap_by_tier),
        new_account_days=settings.new_account_days,
        instructions=instructions,
    )


def create_withdrawal(order: FundingOrder) -> FunctionResult:
    return fetch_result("api.create_withdrawal", order=encode_json(order))


def get_funding(user_id: str, direction: Direction, funding_id: str) -> FundingSummary:
    return fetch_record(
        FundingSummary, "api.get_funding", user_id=user_id, direction=direction, id=funding_id
    )


def cancel_funding(user_id: str, direction: Direction, funding_id: str) -> FundingSummary:
    return fetch_record(
        FundingSummary, "api.cancel_funding", user_id=user_id, direction=direction, id=funding_id
    )


def list_user_fundings(
    user_id: str, direction: Direction, page: FundingPageRequest
) -> list[FundingSummary]:
    """Return up to `page.limit` + 1 fundings, newest first."""
    return fetch_records(
        FundingSummary, "api.list_fundings", user_id=user_id, direction=direction, **asdict(page)
    )


def repay_debt(call: IdempotentCall, debt_id: str, request: RepaymentRequest) -> FunctionResult:
    return fetch_result("api.repay_debt", **asdict(call), id=debt_id, **asdict(request))


def report_funding(funding_id: str, update: FundingStatusUpdate) -> FundingRecord:
    """Apply `update` to the funding and the ledger, and return the updated funding."""
    arguments = asdict(update) | {"instructions": encode_json(update.instructions or {})}
    return fetch_record(_build_funding, "api.report_funding", id=funding_id, **arguments)


def start_funding(funding_id: str) -> bool:
    """Mark the funding as started, and return whether it may be submitted to its provider."""
    return bool(fetch_value("api.start_funding", id=funding_id))


def claim_fundings(capacity_by_rail: Mapping[str, int], lease: timedelta) -> list[FundingRecord]:
    return fetch_records(
        _build_funding,
        "api.claim_fundings",
        rails=list(capacity_by_rail),
        capacities=list(capacity_by_rail.values()),
        lease=lease,
    )


def release_due_hold(hold_id: str) -> None:
    fetch_value("api.release_due_hold", id=hold_id)


def get_account_review(user_id: str) -> AccountReviewStatus:
    return fetch_record(AccountReviewStatus, "api.get_account_review", user_id=user_id)


def request_account_review(user_id: str) -> AccountReviewStatus:
    return fetch_record(AccountReviewStatus, "api.request_account_review", user_id=user_id)


def list_accounts_to_link() -> list[str]:
    return fetch_records(lambda user_id: str(user_id), "api.list_accounts_to_link")


def refresh_account_links(user_id: str) -> None:
    fetch_value("api.refresh_account_links", user_id=user_id)


def is_fingerprint_disputed(fingerprint: str) -> bool:
    return bool(fetch_value("api.is_fingerprint_disputed", fingerprints=[fingerprint]))


def get_payout_country(rail: str, route: Route, currency: str) -> str | None:
    country: str | None = fetch_value(
        "api.get_payout_country", rail=rail, route=encode_json(route), currency=currency
    )
    return country


def is_payout_country_served(country: str | None) -> bool:
    return bool(fetch_value("api.is_payout_country_served", country=country))


def is_currency_served(currency: str) -> bool:
    return bool(fetch_value("api.is_currency_served", currency=currency))


def list_holdings() -> list[Holding]:
    return fetch_records(Holding, "api.list_holdings")
