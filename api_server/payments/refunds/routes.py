from api_server.infrastructure.database import FunctionResult
from api_server.ledger.activity.schemas import Receipt
from api_server.payments.refunds.schemas import RefundOrder
from api_server.payments.transfers.models import PaymentRequest
from api_server.payments.transfers.service import PAYMENT_ERRORS, create_payment
from api_server.web.authentication import Access
from api_server.web.idempotency import get_idempotent_call
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode

routes = Routes("refunds", "Return a payment that you received.")


@routes.declare_route(
    "POST /v1/transfers/<id:transaction_id>/refunds",
    Access.USER_CHECKED_IN_SQL,
    body=RefundOrder,
    status=201,
    response=Receipt,
    idempotent=True,
    errors=[*PAYMENT_ERRORS, ErrorCode.NOT_REFUNDABLE, ErrorCode.REFUND_TOO_LARGE],
)
def refund_payment(body: PaymentRequest, transaction_id: str) -> FunctionResult:
    """Refund a payment, in total at most the amount received.

    A converted payment goes back at today's rate, not its own: get a quote with `refund_of`.
    """
    return create_payment(get_idempotent_call(), body, original_id=transaction_id)
