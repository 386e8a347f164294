"""Receives Twilio's signed status callbacks, and passes final statuses to the worker via Redis."""

from urllib.parse import urlencode
from uuid import UUID

import orjson
from flask import Blueprint, Response, request
from prometheus_client import Counter
from redis import RedisError
from twilio.request_validator import RequestValidator

from media_socket_server.sms.settings import SmsSettings
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.events import SMS_STATUS_STREAM, Sms, SmsStatus
from shared.logging import log
from shared.rate_limits import PER_ADDRESS, get_client_address
from shared.redis_client import connect_redis

CALLBACK_PATH = "/webhooks/twilio"
BLUEPRINT_NAME = "sms_status"
BODY_BYTES_MAX = 16 * 1024
STREAM_LENGTH_MAX = 100_000
FAILED_STATUSES = frozenset({"undelivered", "failed"})
# Queue overflow, unreachable handset, unknown error, carrier congestion, validity period expired.
TRANSIENT_ERROR_CODES = frozenset({"30001", "30003", "30008", "30017", "30036"})

SMS_STATUSES = Counter(
    "payzer_sms_statuses", "Final delivery statuses that Twilio reported.", ["kind", "status"]
)


def build_callback_url(sms: Sms | None = None) -> str | None:
    """The `StatusCallback` for an outbox row, or for a code if `sms` is None."""
    if not get_settings(SmsSettings).media_public_url:
        return None
    query = {"id": sms["id"], "undelivered_count": sms["undelivered_count"]} if sms else {}
    return _build_public_url(urlencode(query))


def _build_public_url(query: str) -> str:
    url = get_settings(SmsSettings).media_public_url.rstrip("/") + CALLBACK_PATH
    return f"{url}?{query}" if query else url


def _has_valid_signature() -> bool:
    """Twilio signs the public URL, which differs from `request.url` behind a proxy."""
    validator = RequestValidator(get_settings(SmsSettings).twilio_auth_token)
    url = _build_public_url(request.query_string.decode(errors="replace"))
    return bool(
        validator.validate(url, request.form, request.headers.get("X-Twilio-Signature", ""))
    )


def create_status_blueprint() -> Blueprint:
    blueprint = Blueprint(BLUEPRINT_NAME, __name__)

    @blueprint.post(CALLBACK_PATH)
    def receive_status() -> Response:
        request.max_content_length = BODY_BYTES_MAX
        if not (get_settings(SmsSettings).media_public_url and _has_valid_signature()):
            PER_ADDRESS.consume(get_client_address())
            raise ApiError(ErrorCode.UNAUTHENTICATED, "`X-Twilio-Signature` is missing or invalid.")
        status, sms_id = request.form.get("MessageStatus", ""), request.args.get("id", type=UUID)
        has_failed = status in FAILED_STATUSES
        # Callbacks arrive in any order, so only a final status has an effect.
        if not has_failed and status != "delivered":
            return Response(status=204)
        error_code = request.form.get("ErrorCode", "unknown")
        SMS_STATUSES.labels("notification" if sms_id else "code", status).inc()
        if has_failed:
            log.warning("SMS was not delivered", sms_id=sms_id, error_code=error_code)
        if sms_id:
            update = SmsStatus(
                id=str(sms_id),
                undelivered_count=request.args.get("undelivered_count", 0, type=int),
                error=f"Twilio error {error_code}" if has_failed else None,
                is_transient=error_code in TRANSIENT_ERROR_CODES,
            )
            try:
                fields = {"status": orjson.dumps(update)}
                connect_redis().xadd(SMS_STATUS_STREAM, fields, maxlen=STREAM_LENGTH_MAX)
            except RedisError:
                raise ApiError(
                    ErrorCode.DEPENDENCY_DOWN, "Redis is down, and this call needs it."
                ) from None
        return Response(status=204)

    return blueprint
