"""Wraps Twilio's SDK with timeouts, circuit breakers and error translation."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import requests
from pybreaker import CircuitBreakerError
from twilio.base.exceptions import TwilioException, TwilioRestException
from twilio.http.http_client import TwilioHttpClient
from twilio.rest import Client

from media_socket_server.sms.settings import SmsSettings
from shared.context import get_settings
from shared.logging import log
from shared.metrics import PROVIDER_ERRORS
from shared.providers import Breaker

OPTED_OUT_CODE = 21610
INVALID_CALLBACK_URL_CODE = 21609
SENDER_QUEUE_FULL_CODE = 21611
# The recipient is invalid, a short code, premium-rate, opted out, unroutable, not mobile, or a
# landline. Any other 400, such as 21606 (sender) or 21608 (unverified), may need the operator.
RECIPIENT_ERROR_CODES = frozenset({21211, 21265, 21268, OPTED_OUT_CODE, 21612, 21614, 21635})
RECENT_MESSAGE_COUNT = 100
CLOCK_SKEW = timedelta(seconds=5)


class UndeliverableSmsError(Exception):
    """A permanent error: a retry would fail the same way."""


class OptedOutError(UndeliverableSmsError):
    """The recipient replied STOP to this sender."""


class InvalidCallbackUrlError(UndeliverableSmsError):
    """Twilio rejected the `StatusCallback` URL."""


class TwilioUnavailableError(Exception):
    """A transient error. After a timeout or a 5xx, Twilio may still have accepted the message."""


def _is_rejection(error: Exception) -> bool:
    """A 400 or 429 concerns one request and shows that Twilio is up, so the breaker ignores it."""
    return isinstance(error, TwilioRestException) and error.status in (400, 429)


def _translate_error(error: TwilioRestException) -> Exception:
    reason = f"Twilio error {error.code}"
    if _is_rejection(error) and error.code not in RECIPIENT_ERROR_CODES:
        PROVIDER_ERRORS.labels("twilio").inc()
        log.warning("Twilio rejected a request", error_code=error.code)
    if error.status != 400 or error.code == SENDER_QUEUE_FULL_CODE:
        return TwilioUnavailableError(reason)
    if error.code == OPTED_OUT_CODE:
        return OptedOutError(reason)
    if error.code == INVALID_CALLBACK_URL_CODE:
        return InvalidCallbackUrlError(reason)
    return UndeliverableSmsError(reason)


class TwilioGateway:
    def __init__(self) -> None:
        self._settings = get_settings(SmsSettings)
        self._breaker = Breaker("twilio", _is_rejection)
        # Failing receipts must not stop sign-ins, so codes have their own breaker.
        self._code_breaker = Breaker("twilio", _is_rejection)
        # A client keeps its last response in one attribute, so each serves one call at a time.
        self._idle_clients: list[Client] = []

    def send_message(self, to: str, body: str, callback_url: str | None = None) -> None:
        """Returns once Twilio has accepted the message."""
        sender = self._settings.twilio_sender
        self._create_message(self._breaker, sender, callback_url, to=to, body=body)

    def send_code(
        self, to: str, body: str, validity_seconds: int, callback_url: str | None
    ) -> None:
        """Twilio drops the message if it is still queued after `validity_seconds`."""
        parameters = {"to": to, "body": body, "validity_period": validity_seconds}
        sender = self._settings.code_sender
        self._create_message(self._code_breaker, sender, callback_url, **parameters)

    def _create_message(
        self, breaker: Breaker, sender: str, callback_url: str | None, **parameters: Any
    ) -> None:
        is_service = re.fullmatch(r"MG\w{32}", sender)
        parameters["messaging_service_sid" if is_service else "from_"] = sender
        if callback_url:
            # An unusable PAYZER_MEDIA_PUBLIC_URL is logged, and must not stop the message.
            with suppress(InvalidCallbackUrlError), self._acquire_client(breaker) as client:
                client.messages.create(status_callback=callback_url, **parameters)
                return
        with self._acquire_client(breaker) as client:
            client.messages.create(**parameters)

    def has_accepted_message(self, to: str, body: str, age_seconds: float) -> bool:
        """Whether Twilio accepted `body` for `to` in the last `age_seconds`. Its create call has no
        idempotency key, so this searches its message list."""
        earliest = datetime.now(UTC) - timedelta(seconds=age_seconds) - CLOCK_SKEW
        with self._acquire_client(self._breaker) as client:
            recent_messages = client.messages.list(to=to, limit=RECENT_MESSAGE_COUNT)
        return any(
            message.body == body and message.date_created >= earliest for message in recent_messages
        )

    def is_available(self) -> bool:
        try:
            with self._acquire_client(self._breaker) as client:
                client.messages.list(limit=1)
        except TwilioUnavailableError, UndeliverableSmsError:
            return False
        return True

    @contextmanager
    def _acquire_client(self, breaker: Breaker) -> Iterator[Client]:
        client = self._idle_clients.pop() if self._idle_clients else self._create_client()
        try:
            with breaker.guard_call():
                yield client
        except TwilioRestException as error:
            raise _translate_error(error) from None
        except (TwilioException, requests.RequestException, CircuitBreakerError) as error:
            raise TwilioUnavailableError(type(error).__name__) from None
        finally:
            self._idle_clients.append(client)

    def _create_client(self) -> Client:
        settings = self._settings
        client = Client(
            settings.twilio_account_sid,
            settings.twilio_auth_token,
            http_client=TwilioHttpClient(timeout=settings.twilio_timeout_seconds),
        )
        client.api.base_url = settings.twilio_url
        return client
