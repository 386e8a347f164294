"""Single-use tokens that bind a confirmation form to the exact action that it described."""

import hmac
import secrets
from datetime import timedelta

from flask import request, session
from sqlalchemy import column, delete, func, table
from sqlalchemy.dialects.postgresql import insert

from api_server.backoffice.csrf import CSRF_FIELD_NAME
from api_server.identity.staff.proposals import Description
from api_server.identity.staff.settings import derive_key
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import TIME
from shared.error_codes import ErrorCode
from shared.errors import ApiError

# Longer than the session to which a token is bound.
NONCE_RETENTION = timedelta(days=1)
CONTROL_FIELDS = (CSRF_FIELD_NAME, "confirmation_token", "confirmation_checked")

_confirmations = table("staff_confirmations", column("nonce"), column("used_at", TIME))


def get_action_fields() -> dict[str, str]:
    """Return the posted fields that a confirmation form must post again."""
    return {name: value for name, value in request.form.items() if name not in CONTROL_FIELDS}


def create_token(description: Description) -> str:
    return _sign_nonce(secrets.token_urlsafe(16), description)


def consume_token(description: Description) -> bool:
    """Return whether this request confirms `description`. Raises if its token was already used."""
    token = request.form.get("confirmation_token", "")
    nonce = token.partition(".")[0]
    is_valid = hmac.compare_digest(token.encode(), _sign_nonce(nonce, description).encode())
    if not (is_valid and request.form.get("confirmation_checked")):
        return False
    is_expired = _confirmations.c.used_at < func.now() - NONCE_RETENTION
    database.fetch_all(delete(_confirmations).where(is_expired))
    statement = insert(_confirmations).values(nonce=nonce).on_conflict_do_nothing()
    if not database.fetch_one(statement.returning(_confirmations.c.nonce)):
        raise ApiError(
            ErrorCode.INVALID_REQUEST, "This form was already sent, and was not applied again."
        )
    return True


def _sign_nonce(nonce: str, description: Description) -> str:
    # Browsers normalize line breaks in hidden fields, so whitespace is not signed.
    fields = sorted((name, value.split()) for name, value in get_action_fields().items())
    subject = (description.user_id, description.amount_minor, description.currency)
    message = database.encode_json([session["token"], request.path, fields, subject])
    return f"{nonce}.{derive_key('confirmation', nonce, message).hex()}"
