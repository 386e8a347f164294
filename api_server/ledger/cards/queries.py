from sqlalchemy import BigInteger, cast, extract, select

from api_server.infrastructure import database
from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.database.batch_calls import BatchedRead
from api_server.infrastructure.database.functions import fetch_record, fetch_result, fetch_value
from api_server.infrastructure.database.tables import cards
from api_server.ledger.cards.models import CardDetails, OpenCardRequest, UpdateCardRequest
from api_server.web.access_tokens import Principal
from api_server.web.pagination import PageRequest

_list_cards = BatchedRead("list_cards")
# Its columns are the fields of CardDetails. A closed card's debits equal its credits.
_CLOSED_CARDS = select(
    *cards.c["id", "name", "currency", "balance_minor", "is_primary", "created_at", "closed_at"],
    cards.c.credited_minor,
    cards.c.credited_minor.label("debited_minor"),
).where(cards.c.closed_at.is_not(None))


def list_cards(principal: Principal) -> FunctionResult:
    return _list_cards({"user_id": principal.user_id, "session_id": principal.session_id})


def get_card(user_id: str, card_id: str) -> CardDetails:
    return fetch_record(CardDetails, "api.get_card", user_id=user_id, id=card_id)


def find_closed_card(user_id: str, card_id: str) -> CardDetails | None:
    row = database.fetch_one(_CLOSED_CARDS.where(cards.c.user_id == user_id, cards.c.id == card_id))
    return CardDetails(**row._asdict()) if row else None


def list_closed_cards(user_id: str, page: PageRequest) -> list[CardDetails]:
    """Return up to `page.limit` + 1 cards, the most recently closed first."""
    query = _CLOSED_CARDS.where(cards.c.user_id == user_id)
    if page.before is not None:
        closed_microseconds = cast(extract("epoch", cards.c.closed_at) * 1_000_000, BigInteger)
        query = query.where(closed_microseconds < page.before)
    query = query.order_by(cards.c.closed_at.desc()).limit(page.limit + 1)
    return [CardDetails(**row._asdict()) for row in database.fetch_all(query)]


def open_card(principal: Principal, request: OpenCardRequest) -> CardDetails:
    return fetch_record(
        CardDetails,
        "api.open_card",
        user_id=principal.user_id,
        session_id=principal.session_id,
        currency=request.currency,
        name=request.name,
    )


def change_card(principal: Principal, card_id: str, request: UpdateCardRequest) -> CardDetails:
    return fetch_record(
        CardDetails,
        "api.change_card",
        user_id=principal.user_id,
        session_id=principal.session_id,
        id=card_id,
        name=request.name,
        is_primary=request.is_primary,
    )


def close_card(principal: Principal, card_id: str) -> None:
    fetch_value(
        "api.close_card", user_id=principal.user_id, session_id=principal.session_id, id=card_id
    )


def credit_test_funds(phone: str, amount_minor: int) -> FunctionResult:
    """Credit the primary card of `phone`'s owner, in a sandbox only, and return the receipt."""
    return fetch_result("api.credit_test_funds", phone=phone, amount_minor=amount_minor)
