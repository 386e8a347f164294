from api_server.infrastructure import database
from api_server.infrastructure.database import FunctionResult
from api_server.infrastructure.database.batch_calls import BatchConnection
from api_server.infrastructure.database.functions import fetch_result
from api_server.payments.transfers.models import PaymentOrder
from shared.context import context_resource


@context_resource
def _get_batch_connection() -> BatchConnection:
    return BatchConnection("execute_payments")


def execute_payments(orders: list[PaymentOrder]) -> list[FunctionResult]:
    """Execute `orders` in one transaction. Each order's error is in its result, not raised."""
    return _get_batch_connection()(orders)


def execute_payment(order: PaymentOrder, lock_timeout: str) -> FunctionResult:
    """Execute `order` on a pooled connection, and raise its error."""
    return fetch_result(
        "api.execute_payments", orders=database.encode_json([order]), lock_timeout=lock_timeout
    )
