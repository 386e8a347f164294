from api_server.infrastructure.database import FunctionResult
from api_server.payments.fx import queries, quotes, schemas
from api_server.payments.fx.models import ListedCurrency, MidRate, QuoteRequest, RateListRequest
from api_server.payments.transfers.service import SUBJECT_ERRORS
from api_server.web.authentication import Access, get_principal
from api_server.web.pagination import Page, build_list_schema
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode

routes = Routes("conversion", "See beforehand exactly what will arrive in another currency.")
_EXAMPLE = {"to": "+91 81234 56789", "currency": "USD", "amount_minor": 2500}


@routes.declare_route(
    "POST /v1/quotes",
    Access.USER_CHECKED_IN_SQL,
    body=schemas.QuoteOrder,
    status=201,
    response=schemas.Quote,
    errors=[
        ErrorCode.RATE_UNAVAILABLE,
        ErrorCode.CORRIDOR_CLOSED,
        ErrorCode.AMOUNT_TOO_SMALL,
        ErrorCode.AMOUNT_TOO_LARGE,
        ErrorCode.CURRENCY_NOT_SERVED,
        ErrorCode.CARD_NOT_FOUND,
        ErrorCode.NO_CARD_IN_CURRENCY,
        ErrorCode.RECIPIENT_UNAVAILABLE,
        *SUBJECT_ERRORS,
    ],
    doc={"requestBody": {"required": True, "content": {"application/json": {"example": _EXAMPLE}}}},
)
def create_quote(request: QuoteRequest) -> FunctionResult:
    """Price a payment, a move, a request or a refund. Funds and limits are checked at payment."""
    return quotes.create_quote(get_principal(), request)


@routes.declare_route(
    "GET /v1/rates",
    Access.PUBLIC,
    query=schemas.RateQuery,
    response=build_list_schema(schemas.Rate),
    errors=[ErrorCode.RATE_UNAVAILABLE],
)
def list_rates(request: RateListRequest) -> Page[MidRate]:
    """List mid-market rates, all on one page. Only a quote guarantees a price."""
    return Page(queries.list_mid_rates(request.base), None)


@routes.declare_route(
    "GET /v1/currencies", Access.PUBLIC, response=build_list_schema(schemas.CurrencyInfo)
)
def list_currencies() -> Page[ListedCurrency]:
    """List the wallet's currencies with their exponents, all on one page."""
    return Page(queries.list_currencies(), None)
