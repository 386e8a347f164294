"""Creates deposits and withdrawals, and lists a user's rails, holds and debts."""

import uuid
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import ColumnElement, Select, select

from api_server.funding import queries
from api_server.funding.rail_interface import get_rails, list_supporting_rails
from api_server.funding.records import (
    DebtRecord,
    DepositRequest,
    Direction,
    FundingRequest,
    HoldRecord,
    RailOption,
    WithdrawalRequest,
)
from api_server.funding.settings import FundingSettings
from api_server.funding.tables import debts, holds
from api_server.identity.auth.pins import call_with_pin
from api_server.infrastructure import database
from api_server.infrastructure.currencies import format_amount
from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.database.tables import cards, stop_switches, users
from api_server.web.idempotency import IdempotentCall
from api_server.web.pagination import PageRequest
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import RateLimit

# Each deposit costs an SMS, and a crypto deposit also an address in the operator's wallet.
DEPOSIT_RATE_LIMIT = RateLimit("new deposits", "30/hour; 100/day")


def create_deposit(call: IdempotentCall, request: DepositRequest) -> FunctionResult:
    """Validate with a dry run, get the rail's instructions outside any lock, then commit."""
    order = replace(_build_order(call, request, "deposit"), rail=request.rail)
    dry_run = _submit_deposit(order)
    if dry_run.replayed:
        return dry_run
    DEPOSIT_RATE_LIMIT.consume_distinct(call.user_id, f"{call.key}/{call.fingerprint}")
    deposit_id = str(uuid.uuid4())
    terms = queries.DepositTerms(**dry_run.parse_body())
    instructions = get_rails()[terms.rail].create_deposit_instructions(
        deposit_id, request.amount_minor, request.currency
    )
    settings = get_settings(FundingSettings)
    hold_seconds = settings.get_hold_seconds(terms.rail, terms.method_kind, terms.tier)
    return _submit_deposit(order, queries.PreparedDeposit(deposit_id, hold_seconds, instructions))


def _submit_deposit(
    order: queries.FundingOrder, deposit: queries.PreparedDeposit | None = None
) -> FunctionResult:
    try:
        return queries.create_deposit(order, get_settings(FundingSettings), deposit)
    except ApiError as error:
        if error.code != ErrorCode.DEPOSIT_LIMIT_EXCEEDED:
            raise
        remaining = format_amount(error.members["left_minor"], error.members["currency"])
        raise ApiError(
            ErrorCode.DEPOSIT_LIMIT_EXCEEDED,
            f"A new account's card and bank debit deposits are capped, and {remaining} is left. "
            "A bank transfer has no such cap.",
        ) from None


def create_withdrawal(call: IdempotentCall, request: WithdrawalRequest) -> FunctionResult:
    order = _build_order(call, request, "withdrawal")
    return call_with_pin(
        call.user_id,
        request.pin,
        lambda pin_state: queries.create_withdrawal(replace(order, pin_state=pin_state)),
    )


def _build_order(
    call: IdempotentCall, request: FundingRequest, direction: Direction
) -> queries.FundingOrder:
    return queries.FundingOrder(
        **asdict(call),
        rails=list_supporting_rails(request.currency, direction),
        amount_minor=request.amount_minor,
        currency=request.currency,
        card_id=request.card_id,
        payment_method_id=request.payment_method_id,
    )


def list_holds(user_id: str, page: PageRequest) -> list[HoldRecord]:
    """Return up to `page.limit` + 1 open holds, newest first."""
    query = queries.OPEN_HOLDS.where(holds.c.user_id == user_id)
    return queries.list_records(HoldRecord, _limit_to_page(query, holds.c.number, page))


def list_debts(user_id: str, page: PageRequest) -> list[DebtRecord]:
    """Return up to `page.limit` + 1 debts, repaid ones included, newest first."""
    query = queries.ALL_DEBTS.where(debts.c.user_id == user_id)
    return queries.list_records(DebtRecord, _limit_to_page(query, debts.c.number, page))


def _limit_to_page(
    query: Select[*tuple[Any, ...]], position: ColumnElement[int], page: PageRequest
) -> Select[*tuple[Any, ...]]:
    if page.before is not None:
        query = query.where(position < page.before)
    return query.order_by(position.desc()).limit(page.limit + 1)


def list_rail_options(user_id: str, currency: str | None) -> list[RailOption]:
    """Return the rails that support `currency`, or by default each open card's currency."""
    currencies = [currency] if currency else _list_card_currencies(user_id)
    kill_switches = {switch.name for switch in database.fetch_all(select(stop_switches.c.name))}
    tier = database.fetch_all(select(users.c.tier).where(users.c.id == user_id))[0].tier
    return [
        RailOption(
            rail=rail.name,
            currency=currency_code,
            can_deposit="deposit" in rail.directions,
            can_withdraw="withdrawal" in rail.directions,
            method_kinds=rail.method_kinds,
            is_paused=f"rail:{rail.name}" in kill_switches,
            hold_seconds=max(
                get_settings(FundingSettings).get_hold_seconds(rail.name, kind, tier)
                for kind in rail.method_kinds or (None,)
            ),
        )
        for currency_code in currencies
        for rail in get_rails().values()
        if rail.supports_currency(currency_code)
    ]


def _list_card_currencies(user_id: str) -> list[str]:
    query = select(cards.c.currency).where(cards.c.user_id == user_id, cards.c.closed_at.is_(None))
    return sorted({card.currency for card in database.fetch_all(query)})
