from api_server.infrastructure.database import FunctionResult
from api_server.ledger.activity.schemas import Receipt
from api_server.payments.transfers.models import PaymentRequest
from api_server.payments.transfers.schemas import TransferOrder
from api_server.payments.transfers.service import PAYMENT_ERRORS, SUBJECT_ERRORS, create_payment
from api_server.web.authentication import Access
from api_server.web.idempotency import get_idempotent_call
from api_server.web.routing import Routes

routes = Routes("transfers", "Send money. A 201 response follows a durable commit.")
_EXAMPLE = {"to": "+1 202 555 0124", "amount_minor": 1250, "currency": "USD", "note": "Lunch"}


@routes.declare_route(
    "POST /v1/transfers",
    Access.USER_CHECKED_IN_SQL,
    body=TransferOrder,
    status=201,
    response=Receipt,
    idempotent=True,
    looks_up_first=True,
    errors=[*PAYMENT_ERRORS, *SUBJECT_ERRORS],
    doc={"requestBody": {"required": True, "content": {"application/json": {"example": _EXAMPLE}}}},
)
def send_money(body: PaymentRequest) -> FunctionResult:
    """Pay the owner of a phone number, move money between your own cards, or execute a quote."""
    return create_payment(get_idempotent_call(), body)
