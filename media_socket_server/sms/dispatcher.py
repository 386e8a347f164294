"""Paces SMS at the provider's segment rate: codes first, then security messages, then the rest."""

import time

from media_socket_server.sms.segments import count_segments
from media_socket_server.sms.settings import SmsSettings
from media_socket_server.sms.status_callbacks import build_callback_url
from media_socket_server.sms.twilio_gateway import (
    TwilioGateway,
    TwilioUnavailableError,
    UndeliverableSmsError,
)
from shared.context import get_settings
from shared.events import Ack, Sms
from shared.logging import log

# With two Twilio timeouts added, this stays within the relay's 40-second lease.
SEND_DELAY_SECONDS_MAX = 20
# A burst of codes delays security messages, and the other SMS, by at most these.
SECURITY_CODE_DELAY_SECONDS_MAX = 2
CODE_DELAY_SECONDS_MAX = 60


class SmsDispatcher:
    def __init__(self, gateway: TwilioGateway) -> None:
        self._gateway = gateway
        self._settings = get_settings(SmsSettings)
        # Monotonic times at which the next security message, and the next other SMS, may be sent.
        self._next_security_slot = 0.0
        self._next_slot = 0.0
        self._in_flight_ids: set[str] = set()

    def send_code(self, to: str, body: str, validity_seconds: int) -> None:
        """Send an OTP immediately. On a shared sender its segments delay the queued SMS."""
        if self._settings.code_sender == self._settings.twilio_sender:
            now, duration = time.monotonic(), self._get_send_duration(body)
            if self._next_security_slot < now + SECURITY_CODE_DELAY_SECONDS_MAX:
                self._next_security_slot = max(now, self._next_security_slot) + duration
            if self._next_slot < now + CODE_DELAY_SECONDS_MAX:
                self._next_slot = max(now, self._next_slot) + duration
        self._gateway.send_code(to, body, validity_seconds, build_callback_url())

    def deliver_sms(self, sms: Sms) -> Ack:
        """Send an outbox row, unless Twilio accepted an earlier attempt."""
        if sms["id"] in self._in_flight_ids:
            return {"outcome": "retry", "reason": "already in flight"}
        self._in_flight_ids.add(sms["id"])
        try:
            delay_seconds = self._reserve_send_slot(sms)
            if delay_seconds is None:
                # An immediate ack would make the relay cycle through its whole backlog.
                time.sleep(SEND_DELAY_SECONDS_MAX)
                return {"outcome": "retry", "reason": "send rate exceeded"}
            time.sleep(delay_seconds)
            to, body = sms["to"], sms["body"]
            if not (
                sms["repeat"] and self._gateway.has_accepted_message(to, body, sms["age_seconds"])
            ):
                self._gateway.send_message(to, body, build_callback_url(sms))
        except UndeliverableSmsError as error:
            log.warning("SMS is undeliverable", sms_id=sms["id"], reason=str(error))
            return {"outcome": "failed", "reason": str(error)}
        except TwilioUnavailableError as error:
            return {"outcome": "retry", "reason": str(error)}
        finally:
            self._in_flight_ids.discard(sms["id"])
        return {"outcome": "done"}

    def _reserve_send_slot(self, sms: Sms) -> float | None:
        """Return the seconds until `sms` may be sent, or None if over SEND_DELAY_SECONDS_MAX."""
        now, duration = time.monotonic(), self._get_send_duration(sms["body"])
        slot = max(now, self._next_security_slot if sms["is_security"] else self._next_slot)
        if slot - now > SEND_DELAY_SECONDS_MAX:
            return None
        if sms["is_security"]:
            self._next_security_slot = slot + duration
        self._next_slot = max(now, self._next_slot) + duration
        return slot - now

    def _get_send_duration(self, body: str) -> float:
        return count_segments(body) / self._settings.sms_per_second
