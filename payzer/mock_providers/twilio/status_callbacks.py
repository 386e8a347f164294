"""Posts signed status callbacks as Twilio does: `sent`, then the final status, with no retries."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import requests
from twilio.request_validator import RequestValidator

from media_socket_server.sms.settings import SmsSettings
from payzer.mock_providers.twilio.inbox import Message
from shared.context import context_resource, get_context, get_settings

CALLBACK_TIMEOUT_SECONDS = 2


@context_resource
def _get_executor() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1)


@context_resource
def _get_session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False
    return session


def schedule_callbacks(message: Message, url: str) -> None:
    """Only this sandbox's own media server is called, whatever `url` a caller names."""
    media_url = get_settings(SmsSettings).media_public_url.rstrip("/")
    if media_url and url.startswith(f"{media_url}/"):
        _get_executor().submit(get_context().call, _post_callbacks, message, url)


def _post_callbacks(message: Message, url: str) -> None:
    settings = get_settings(SmsSettings)
    final_status = (
        {"MessageStatus": "undelivered", "ErrorCode": str(message.error_code)}
        if message.error_code
        else {"MessageStatus": "delivered"}
    )
    for status in ({"MessageStatus": "sent"}, final_status):
        form = status | {
            "AccountSid": settings.twilio_account_sid,
            "MessageSid": message.sid,
            "From": message.sender,
            "To": message.to,
        }
        signature = RequestValidator(settings.twilio_auth_token).compute_signature(url, form)
        with suppress(requests.RequestException):
            headers = {"X-Twilio-Signature": signature}
            _get_session().post(url, form, headers=headers, timeout=CALLBACK_TIMEOUT_SECONDS)
