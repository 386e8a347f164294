from api_server.payments.idempotency_keys import queries
from api_server.payments.idempotency_keys.models import KeyRequest, KeyStatus
from api_server.payments.idempotency_keys.schemas import IdempotencyKey, IdempotencyKeyStatus
from api_server.web.authentication import Access, get_principal
from api_server.web.routing import Routes
from shared.rate_limits import RateLimit

routes = Routes("idempotency_keys", "The outcome of a call whose response was lost.")
# Each cancellation stores a row permanently.
CANCELLATIONS_PER_USER = RateLimit("key cancellations from this user", "60/minute; 1000/day")


@routes.declare_route(
    "GET /v1/idempotency-keys/status",
    Access.USER,
    query=IdempotencyKey,
    response=IdempotencyKeyStatus,
)
def get_idempotency_key_status(query: KeyRequest) -> KeyStatus:
    """Read the status of one of your keys.

    `unused` does not prove that the call failed, because it may still be in flight. Retry with the
    same key, or cancel the key, before you pay with a new one.
    """
    return queries.get_idempotency_key_status(get_principal().user_id, query.key)


@routes.declare_route(
    "POST /v1/idempotency-keys/cancel",
    Access.USER_CHECKED_IN_SQL,
    body=IdempotencyKey,
    response=IdempotencyKeyStatus,
)
def cancel_idempotency_key(body: KeyRequest) -> KeyStatus:
    """Cancel a key, unless a call has completed with it.

    The result is final. After `cancelled`, every call with that key, including one still in flight,
    gets `idempotency_key_cancelled`. `completed` means that it was too late; nothing is undone.
    """
    CANCELLATIONS_PER_USER.consume(get_principal().user_id)
    return queries.cancel_idempotency_key(get_principal(), body.key)
