"""Group commit: the orders queued in this worker are executed in one database transaction."""

import time

import gevent
from gevent.lock import BoundedSemaphore

from api_server.infrastructure.batching import Batcher
from api_server.infrastructure.database import FunctionResult
from api_server.payments.transfers import queries
from api_server.payments.transfers.models import PaymentOrder
from api_server.payments.transfers.settings import PaymentSettings
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.logging import log

RETRY_DELAY_SECONDS = 0.05
RETRY_CONNECTIONS_MAX = 2
# Short, because an order that waits for one party's lock may already hold the other's.
SINGLE_ORDER_LOCK_TIMEOUT = "20ms"


class GroupCommitter:
    def __init__(self) -> None:
        self._batcher = Batcher[PaymentOrder, FunctionResult | None]("payments", _execute_batch)
        self._retry_connections = BoundedSemaphore(RETRY_CONNECTIONS_MAX)
        # The parties to orders that are retrying after a lock timeout. They bypass the batch.
        self._blocked_parties: set[str] = set()

    def submit_order(self, order: PaymentOrder) -> FunctionResult:
        """Execute `order`, and raise its error. If its batch is rolled back, it is retried alone,
        so one failing or blocked order delays the others by one lock timeout at most."""
        is_blocked = self._blocked_parties and self._blocked_parties & _get_parties(order)
        result = None if is_blocked else self._batcher.submit(order)
        return (result or _try_single_order(order) or self._retry_order(order)).raise_for_error()

    def _retry_order(self, order: PaymentOrder) -> FunctionResult:
        """Retry for `payment_lock_timeout_seconds`, then raise `account_busy`."""
        deadline = time.monotonic() + get_settings(PaymentSettings).payment_lock_timeout_seconds
        try:
            while time.monotonic() < deadline:
                self._blocked_parties.update(_get_parties(order))
                gevent.sleep(RETRY_DELAY_SECONDS)
                with self._retry_connections:
                    if time.monotonic() < deadline and (result := _try_single_order(order)):
                        return result
            raise ApiError(ErrorCode.ACCOUNT_BUSY)
        finally:
            self._blocked_parties.difference_update(_get_parties(order))


@context_resource
def get_group_committer() -> GroupCommitter:
    return GroupCommitter()


def _execute_batch(orders: list[PaymentOrder]) -> list[FunctionResult] | list[None]:
    """Return None for every order if the batch was rolled back."""
    try:
        return queries.execute_payments(orders)
    except ApiError as error:
        if error.code != ErrorCode.ACCOUNT_BUSY:
            raise
    except Exception as error:
        log.error("payment batch failed", error=error, orders=len(orders))
    return [None] * len(orders)


def _try_single_order(order: PaymentOrder) -> FunctionResult | None:
    """Return None on a lock timeout."""
    try:
        return queries.execute_payment(order, SINGLE_ORDER_LOCK_TIMEOUT)
    except ApiError as error:
        if error.code != ErrorCode.ACCOUNT_BUSY:
            raise
        return None


def _get_parties(order: PaymentOrder) -> set[str]:
    return {party for party in (order.user_id, order.to_id, order.to_phone) if party}
