from api_server.infrastructure.database import FunctionResult
from api_server.payments.transfer_batches import service
from api_server.payments.transfer_batches.models import BatchRequest
from api_server.payments.transfer_batches.schemas import TransferBatch, TransferBatchOrder
from api_server.web.authentication import Access
from api_server.web.idempotency import get_idempotent_call
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode
from shared.rate_limits import RateLimit

routes = Routes("transfer_batches", "Payroll and disbursement: many transfers in one call.")
# Fits 1,000 transfers whose notes are 280 escaped surrogate pairs, of 12 bytes each.
BODY_BYTES_MAX = 4 * 1024 * 1024
BATCHES_PER_USER = RateLimit("transfer batches from this user", "30/minute; 600/hour")
_EXAMPLE = {
    "transfers": [
        {"to": "+1 202 555 0124", "amount_minor": 1250, "currency": "USD", "note": "January"}
    ],
    "all_or_nothing": True,
}


@routes.declare_route(
    "POST /v1/transfer-batches",
    Access.USER_CHECKED_IN_SQL,
    body=TransferBatchOrder,
    body_bytes_max=BODY_BYTES_MAX,
    rate_limit=BATCHES_PER_USER,
    status=201,
    response=TransferBatch,
    idempotent=True,
    errors=[
        ErrorCode.BATCH_REJECTED,
        ErrorCode.INSUFFICIENT_FUNDS,
        ErrorCode.CARD_NOT_FOUND,
        ErrorCode.QUOTE_REQUIRED,
        ErrorCode.DAILY_LIMIT_EXCEEDED,
        ErrorCode.MONTHLY_LIMIT_EXCEEDED,
        ErrorCode.PIN_REQUIRED,
        ErrorCode.PIN_INCORRECT,
        ErrorCode.PIN_LOCKED,
        ErrorCode.ACCOUNT_FROZEN,
        ErrorCode.ACCOUNT_UNDER_REVIEW,
        ErrorCode.DEBT_OUTSTANDING,
        ErrorCode.PAYMENTS_STOPPED,
    ],
    doc={"requestBody": {"required": True, "content": {"application/json": {"example": _EXAMPLE}}}},
)
def create_transfer_batch(body: BatchRequest) -> FunctionResult:
    """Make up to 1,000 transfers under one idempotency key and one PIN.

    The daily and monthly limits and the PIN threshold apply to the total. A 201 means that at
    least one transfer was made: check `results`. `batch_rejected` means that none was, and has
    `results` too.
    """
    return service.create_transfer_batch(get_idempotent_call(), body)
