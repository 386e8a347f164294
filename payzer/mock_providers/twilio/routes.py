import re
import time
from email.utils import format_datetime
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from marshmallow import Schema, fields, validate

from api_server.identity.phones import try_parse_phone
from api_server.web.routing import load_payload
from media_socket_server.sms.segments import count_segments
from media_socket_server.sms.settings import SmsSettings
from payzer.mock_providers.twilio import inbox
from payzer.mock_providers.twilio.environment import CODE_SENDER
from payzer.mock_providers.twilio.status_callbacks import schedule_callbacks
from shared.context import context_resource, get_settings

BODY_LENGTH_MAX = 1600
INBOX_PAGE_SIZE = 1000
# Twilio's default opt-out and opt-in keywords.
STOP_KEYWORDS = frozenset({"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT"})
START_KEYWORDS = frozenset({"START", "YES", "UNSTOP"})
_MESSAGES_PATH = "/twilio/2010-04-01/Accounts/<account>/Messages.json"
routes = Blueprint("twilio", __name__)


class Fault(Schema):
    """A fault to inject for the number `to`, or for all. With no other field, clears the fault."""

    to = fields.String(load_default=None)
    status = fields.Integer(validate=validate.Range(400, 599))
    code = fields.Integer()
    # Accept the message, then delay the response.
    stall_seconds = fields.Float(validate=validate.Range(0, 60))
    # Accept the message, then report it as undelivered with this error code.
    undelivered_code = fields.Integer(validate=validate.Range(30001, 39999))


class InboundSms(Schema):
    """A customer's reply to one of the wallet's senders."""

    phone = fields.String(required=True)
    sender = fields.String(required=True)
    body = fields.String(required=True)


@context_resource
def _get_faults() -> dict[str | None, dict[str, Any]]:
    return {}


@context_resource
def _get_opt_outs() -> set[tuple[str, str]]:
    """Return the (phone, sender) pairs that replied STOP."""
    return set()


@routes.post("/twilio/inbound")
def receive_inbound_sms() -> ResponseReturnValue:
    sms = load_payload(InboundSms(), request.get_json())
    keyword, pair = sms["body"].strip().upper(), (sms["phone"], sms["sender"])
    if keyword in STOP_KEYWORDS:
        _get_opt_outs().add(pair)
    elif keyword in START_KEYWORDS:
        _get_opt_outs().discard(pair)
    return "", 204


@routes.post("/twilio/fault")
def set_fault() -> ResponseReturnValue:
    fault = load_payload(Fault(), request.get_json())
    _get_faults()[fault.pop("to")] = fault
    return "", 204


@routes.route(_MESSAGES_PATH, methods=["GET", "POST"])
def handle_messages_request(account: str) -> ResponseReturnValue:
    settings, credentials = get_settings(SmsSettings), request.authorization
    expected = (settings.twilio_account_sid, settings.twilio_auth_token)
    if (
        not credentials
        or (credentials.username, credentials.password) != expected
        or account != credentials.username
    ):
        return _build_error(401, 20003, "Authenticate")
    to = request.values.get("To")
    fault = _get_faults().get(to) or _get_faults().get(None, {})
    is_create_only_fault = "code" in fault and request.method == "GET"
    if "status" in fault and not is_create_only_fault:
        return _build_error(
            fault["status"], fault.get("code", 20000 + fault["status"]), "Sandbox fault"
        )
    if request.method == "GET":
        messages = inbox.list_messages(to, request.args.get("PageSize", 50, type=int))
        return {
            "messages": [_serialize_message(message) for message in messages],
            "next_page_uri": None,
        }
    response = _create_message(to or "", request.form, fault.get("undelivered_code"))
    time.sleep(fault.get("stall_seconds", 0))
    return response


def _create_message(
    to: str, form: dict[str, str], undelivered_code: int | None
) -> ResponseReturnValue:
    sender, body = form.get("From") or form.get("MessagingServiceSid"), form.get("Body")
    if try_parse_phone(to, None) != to:
        return _build_error(400, 21211, "Invalid 'To' phone number")
    if not sender or sender not in (get_settings(SmsSettings).twilio_sender, CODE_SENDER):
        return _build_error(400, 21606, "The 'From' number is not valid for this account")
    if not body:
        return _build_error(400, 21602, "Message body is required")
    if len(body) > BODY_LENGTH_MAX:
        return _build_error(400, 21617, "The message body exceeds the 1600 character limit")
    if (to, sender) in _get_opt_outs():
        return _build_error(400, 21610, "Attempt to send to unsubscribed recipient")
    callback_url = form.get("StatusCallback")
    if callback_url and not re.match(r"https?://[A-Za-z0-9.:\[\]-]+(/|$)", callback_url):
        return _build_error(400, 21609, "The StatusCallback URL is not a valid URL")
    message = inbox.store_message(to, sender, body, undelivered_code)
    if callback_url:
        schedule_callbacks(message, callback_url)
    return _serialize_message(message) | {"status": "queued", "error_code": None}, 201


def _serialize_message(message: inbox.Message) -> dict[str, Any]:
    return {
        "sid": message.sid,
        "status": "undelivered" if message.error_code else "delivered",
        "error_code": message.error_code,
        "num_segments": str(count_segments(message.body)),
        "to": message.to,
        "from": message.sender,
        "body": message.body,
        "date_created": format_datetime(message.created_at),
    }


def _build_error(status: int, code: int, message: str) -> ResponseReturnValue:
    return {"code": code, "message": message, "status": status}, status


def _list_requested_messages() -> list[inbox.Message]:
    if not (phone := request.args.get("to", "").strip()):
        return inbox.list_messages(None, INBOX_PAGE_SIZE)
    # An unescaped "+" in a query string arrives as a space.
    return inbox.list_messages(
        try_parse_phone(phone, None) or try_parse_phone(f"+{phone}", None) or "", INBOX_PAGE_SIZE
    )


@routes.get("/sms")
def list_delivered_messages() -> dict[str, Any]:
    messages = [
        {"to": message.to, "body": message.body, "created_at": message.created_at.isoformat()}
        for message in _list_requested_messages()
        if not message.error_code
    ]
    return {"data": messages}
