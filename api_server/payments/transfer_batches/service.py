"""Applies a batch's rate limits and PIN check, with no lock held, and then executes it."""

import hashlib
import time

import gevent
from gevent.lock import BoundedSemaphore

from api_server.identity.auth.pins import check_pin
from api_server.identity.contacts.enumeration_limits import PHONE_LOOKUP_LIMIT, consume_phone_lookup
from api_server.identity.phones import split_user_reference
from api_server.infrastructure.database import FunctionResult
from api_server.payments.transfer_batches import queries
from api_server.payments.transfer_batches.models import BatchItem, BatchRequest
from api_server.payments.transfers.settings import PaymentSettings
from api_server.web.idempotency import IdempotentCall
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import RateLimit

# Over an hour, batches allow fewer transfers than single calls do.
TRANSFERS_PER_USER = RateLimit("batched transfers from this user", "5000/minute; 30000/hour")
QUEUE_TIMEOUT_SECONDS = 10
# Long enough for the payments that waited for this batch's locks to commit.
RETRY_DELAY_SECONDS = 0.1


def create_transfer_batch(call: IdempotentCall, request: BatchRequest) -> FunctionResult:
    if stored_response := queries.find_stored_response(call):
        return stored_response
    TRANSFERS_PER_USER.consume(call.user_id, len(request.transfers))
    _consume_phone_lookups(call.user_id, request.transfers)
    if request.pin is not None:
        check_pin(call.user_id, request.pin)
    deadline = time.monotonic() + get_settings(PaymentSettings).payment_lock_timeout_seconds
    while True:
        try:
            return _execute_exclusively(call, request)
        except ApiError as error:
            if error.code != ErrorCode.ACCOUNT_BUSY or time.monotonic() >= deadline:
                raise
        gevent.sleep(RETRY_DELAY_SECONDS)


def _consume_phone_lookups(user_id: str, transfers: list[BatchItem]) -> None:
    """Count each number that is not a contact's as a look-up, and the set of numbers as one more.

    Without that one, a user with no look-ups left could still guess a contact's masked number,
    because only the correct guess would not return `rate_limited`.
    """
    phones = sorted({phone for item in transfers if (phone := split_user_reference(item["to"])[1])})
    if not phones:
        return
    PHONE_LOOKUP_LIMIT.consume_distinct(
        user_id, hashlib.sha256("".join(phones).encode()).hexdigest()
    )
    for phone in queries.list_non_contact_phones(user_id, phones):
        consume_phone_lookup(phone)


def _execute_exclusively(call: IdempotentCall, request: BatchRequest) -> FunctionResult:
    """Run one batch at a time in this worker, so that batches cannot exhaust the pool."""
    semaphore = _get_batch_semaphore()
    if not semaphore.acquire(timeout=QUEUE_TIMEOUT_SECONDS):
        raise ApiError(ErrorCode.OVERLOADED)
    try:
        return queries.execute_transfer_batch(call, request)
    finally:
        semaphore.release()


@context_resource
def _get_batch_semaphore() -> BoundedSemaphore:
    return BoundedSemaphore(1)
