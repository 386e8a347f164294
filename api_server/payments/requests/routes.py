from api_server.infrastructure.database import FunctionResult
from api_server.payments.requests import queries
from api_server.payments.requests.models import (
    MoneyRequestDetails,
    MoneyRequestFilter,
    NewMoneyRequest,
)
from api_server.payments.requests.schemas import (
    MoneyRequest,
    MoneyRequestInFull,
    RequestOrder,
    RequestQuery,
)
from api_server.payments.requests.service import create_money_request
from api_server.payments.transfers.models import PaymentRequest
from api_server.payments.transfers.schemas import Payment
from api_server.payments.transfers.service import PAYMENT_ERRORS, create_payment
from api_server.web.authentication import Access, get_principal
from api_server.web.idempotency import get_idempotent_call
from api_server.web.pagination import Page, build_list_schema, build_record_page
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode

routes = Routes("requests", "Ask another user for money.")
_TRANSITION_ERRORS = [ErrorCode.NOT_YOUR_TURN, ErrorCode.REQUEST_NOT_PENDING]


@routes.declare_route(
    "POST /v1/requests",
    Access.USER_CHECKED_IN_SQL,
    body=RequestOrder,
    status=201,
    response=MoneyRequest,
    idempotent=True,
    errors=[
        ErrorCode.NO_CARD_IN_CURRENCY,
        ErrorCode.RECIPIENT_NOT_FOUND,
        ErrorCode.RECIPIENT_UNAVAILABLE,
        ErrorCode.SELF_PAYMENT,
        ErrorCode.TOO_MANY_REQUESTS_PENDING,
        ErrorCode.ACCOUNT_FROZEN,
    ],
)
def create_request(body: NewMoneyRequest) -> FunctionResult:
    """Ask for money. A request lasts seven days, and five may be pending to one person."""
    return create_money_request(get_idempotent_call(), body)


@routes.declare_route(
    "GET /v1/requests",
    Access.USER,
    query=RequestQuery,
    response=build_list_schema(MoneyRequestInFull),
)
def list_requests(query: MoneyRequestFilter) -> Page[MoneyRequestDetails]:
    """List the requests that you sent or received, newest first."""
    return build_record_page(queries.list_requests(get_principal().user_id, query), query.limit)


@routes.declare_route("GET /v1/requests/<id:request_id>", Access.USER, response=MoneyRequestInFull)
def get_request(request_id: str) -> MoneyRequestDetails:
    """Read a request that you sent or received."""
    return queries.get_request(get_principal().user_id, request_id)


@routes.declare_route(
    "POST /v1/requests/<id:request_id>/pay",
    Access.USER_CHECKED_IN_SQL,
    body=Payment,
    response=MoneyRequest,
    idempotent=True,
    errors=[*PAYMENT_ERRORS, *_TRANSITION_ERRORS],
)
def pay_request(body: PaymentRequest, request_id: str) -> FunctionResult:
    """Pay a request in full. From a card in another currency, first get a quote for it."""
    return create_payment(get_idempotent_call(), body, request_id=request_id)


@routes.declare_route(
    "POST /v1/requests/<id:request_id>/decline",
    Access.USER,
    response=MoneyRequest,
    errors=_TRANSITION_ERRORS,
)
def decline_request(request_id: str) -> MoneyRequestDetails:
    """Decline a request that you received. Repeating this is safe."""
    return queries.end_request(get_principal().user_id, request_id, "declined")


@routes.declare_route(
    "POST /v1/requests/<id:request_id>/cancel",
    Access.USER,
    response=MoneyRequest,
    errors=_TRANSITION_ERRORS,
)
def cancel_request(request_id: str) -> MoneyRequestDetails:
    """Cancel a request that you sent. Repeating this is safe."""
    return queries.end_request(get_principal().user_id, request_id, "cancelled")
