"""Creates money requests, with limits against spam."""

from datetime import timedelta

from api_server.identity.contacts.enumeration_limits import consume_phone_lookup
from api_server.identity.phones import split_user_reference
from api_server.infrastructure.database import FunctionResult
from api_server.payments.requests import queries
from api_server.payments.requests.models import NewMoneyRequest
from api_server.web.idempotency import IdempotentCall
from shared.rate_limits import RateLimit

PENDING_PER_PAIR_MAX = 5
LIFETIME = timedelta(days=7)
# Each request sends an SMS.
NEW_REQUESTS = RateLimit("requests for money", "60/hour; 200/day")


def create_money_request(call: IdempotentCall, request: NewMoneyRequest) -> FunctionResult:
    """Create a request, or return the stored response if `call.key` was already used."""
    from_id, from_phone = split_user_reference(request.person)
    consume_phone_lookup(from_phone)
    NEW_REQUESTS.consume_distinct(call.user_id, f"{call.key}/{call.fingerprint}")
    return queries.create_request(
        call,
        from_id=from_id,
        from_phone=from_phone,
        amount_minor=request.amount_minor,
        currency=request.currency,
        note=request.note or None,
        pending_max=PENDING_PER_PAIR_MAX,
        lifetime=LIFETIME,
    )
