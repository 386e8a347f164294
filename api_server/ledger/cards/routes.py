from api_server.infrastructure.database import FunctionResult
from api_server.ledger.cards import queries
from api_server.ledger.cards.models import (
    CardDetails,
    GetCardRequest,
    OpenCardRequest,
    UpdateCardRequest,
)
from api_server.ledger.cards.schemas import (
    Card,
    CardChange,
    CardInFull,
    CardQuery,
    ClosedCardQuery,
    NewCard,
)
from api_server.web.authentication import Access, get_principal
from api_server.web.pagination import (
    Page,
    PageRequest,
    build_list_schema,
    build_page,
    build_record_page,
)
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode
from shared.rate_limits import RateLimit

routes = Routes("cards", "A user has one to three open cards, one of them primary.")
# A closed card's row is never deleted.
NEW_CARDS = RateLimit("new cards", "30/day")


@routes.declare_route("GET /v1/cards", Access.USER_CHECKED_IN_SQL, response=build_list_schema(Card))
def list_cards() -> FunctionResult:
    """List your open cards with their balances, the primary first. They always fit one page."""
    return build_page(queries.list_cards(get_principal()))


@routes.declare_route(
    "POST /v1/cards",
    Access.USER_CHECKED_IN_SQL,
    body=NewCard,
    status=201,
    response=CardInFull,
    errors=[ErrorCode.TOO_MANY_CARDS, ErrorCode.CURRENCY_NOT_SERVED],
)
def open_card(body: OpenCardRequest) -> CardDetails:
    """Open an empty card."""
    NEW_CARDS.consume(get_principal().user_id)
    return queries.open_card(get_principal(), body)


@routes.declare_route(
    "GET /v1/cards/closed",
    Access.USER,
    query=ClosedCardQuery,
    response=build_list_schema(CardInFull),
)
def list_closed_cards(page: PageRequest) -> Page[CardDetails]:
    """List your closed cards, the last closed first. Their history and statements stay readable."""
    return build_record_page(queries.list_closed_cards(get_principal().user_id, page), page.limit)


@routes.declare_route(
    "GET /v1/cards/<id:card_id>",
    Access.USER,
    query=CardQuery,
    response=CardInFull,
    errors=[ErrorCode.CARD_NOT_FOUND],
)
def get_card(request: GetCardRequest, card_id: str) -> CardDetails:
    """Read one of your cards, with its lifetime totals."""
    user_id = get_principal().user_id
    closed_card = queries.find_closed_card(user_id, card_id) if request.include_closed else None
    return closed_card or queries.get_card(user_id, card_id)


@routes.declare_route(
    "PATCH /v1/cards/<id:card_id>",
    Access.USER_CHECKED_IN_SQL,
    body=CardChange,
    response=CardInFull,
    errors=[ErrorCode.CARD_NOT_FOUND, ErrorCode.PRIMARY_CARD_NEEDED],
)
def change_card(body: UpdateCardRequest, card_id: str) -> CardDetails:
    """Rename a card, or make it the primary one."""
    return queries.change_card(get_principal(), card_id, body)


@routes.declare_route(
    "DELETE /v1/cards/<id:card_id>",
    Access.USER_CHECKED_IN_SQL,
    status=204,
    errors=[
        ErrorCode.CARD_NOT_FOUND,
        ErrorCode.CARD_NOT_EMPTY,
        ErrorCode.LAST_CARD,
        ErrorCode.FUNDING_UNFINISHED,
    ],
)
def close_card(card_id: str) -> None:
    """Close an empty card. Its history stays. If it was primary, your oldest card takes over."""
    queries.close_card(get_principal(), card_id)
