"""Request parsing, errors and webhooks of the Moov mock."""

import hmac
import secrets
import uuid
from datetime import UTC, datetime
from typing import Any, NoReturn

import orjson
from flask import abort, jsonify, request

from api_server.funding.rails.moov.settings import MoovSettings
from payzer.mock_providers.rails.scheduler import register_step, send_webhook
from payzer.mock_providers.rails.store import Document, DocumentStore
from shared.context import get_settings

account_options = DocumentStore("moov options")


def get_account_options() -> Document:
    """The state of the operator's account, which `POST /moov/options` changes."""
    defaults = {
        "is_pci_attested": True,
        "requests_per_second": get_settings(MoovSettings).moov_requests_per_second,
    }
    return defaults | (account_options.get("operator") or {})


def generate_id() -> str:
    return str(uuid.uuid4())


def format_current_time() -> str:
    return datetime.now(UTC).isoformat()


def abort_with_error(status: int, error: str | Document) -> NoReturn:
    response = jsonify({"error": error} if isinstance(error, str) else error)
    response.status_code = status
    abort(response)


def require_field(path: str, expected_type: type = str) -> Any:
    """Return the body's field at `path`, such as `amount.value`, or respond with 400."""
    value = request.get_json(silent=True)
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    if not isinstance(value, expected_type) or value == "":
        abort_with_error(400, f"{path} is required")
    return value


@register_step("sandbox.moov.common.announce")
def send_event(event_type: str, data: Document) -> None:
    headers = {
        "X-Timestamp": format_current_time(),
        "X-Nonce": secrets.token_hex(8),
        "X-Webhook-ID": generate_id(),
    }
    secret = get_settings(MoovSettings).moov_webhook_secret
    signature = hmac.new(secret.encode(), "|".join(headers.values()).encode(), "sha512")
    event = {
        "eventID": generate_id(),
        "type": event_type,
        "data": data,
        "createdOn": format_current_time(),
    }
    send_webhook(
        "/v1/webhooks/moov", orjson.dumps(event), headers | {"X-Signature": signature.hexdigest()}
    )
