from api_server.infrastructure.database.functions import fetch_record
from api_server.payments.idempotency_keys.models import KeyStatus
from api_server.web.access_tokens import Principal


def get_idempotency_key_status(user_id: str, key: str) -> KeyStatus:
    return fetch_record(KeyStatus, "api.get_idempotency_key_status", user_id=user_id, key=key)


def cancel_idempotency_key(principal: Principal, key: str) -> KeyStatus:
    return fetch_record(
        KeyStatus,
        "api.cancel_idempotency_key",
        user_id=principal.user_id,
        session_id=principal.session_id,
        key=key,
    )
