"""Leases outbox rows, sends them to the media server, and settles them on its acks."""

import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import orjson
import psycopg

from api_server.infrastructure import database
from api_server.infrastructure.outbox import queries, sms
from api_server.infrastructure.outbox.listener import OutboxListener
from api_server.infrastructure.outbox.media_client import MediaConnectionError, MediaServerClient
from api_server.infrastructure.outbox.queries import LeasedRow, LeaseRequest
from api_server.infrastructure.outbox.settings import SmsQuotaSettings
from api_server.infrastructure.settings import ApiSettings, DatabaseSettings
from shared.context import get_settings
from shared.events import Ack, Channel, Sms
from shared.logging import log

POLL_SECONDS = 0.25
RECONNECT_SECONDS = 0.5
# While rows keep arriving, the relay polls at these intervals, so writers skip NOTIFY. A poll's
# cost barely depends on its row count, so heavy load uses the longer interval.
BUSY_PAUSE_SECONDS = 0.02
HEAVY_PAUSE_SECONDS = 0.06
# About 25 payments' events.
HEAVY_ROUND_BYTES = 16 * 1024
# In characters. The media server disconnects on a message over 32 MiB, which would be resent.
LIVE_MESSAGE_LENGTH_MAX = 1024 * 1024


class ChannelConfig(NamedTuple):
    capacity: int
    lease_seconds: int


# Each channel has its own capacity of unacked rows, so an SMS backlog delays no live event.
CHANNEL_CONFIGS: dict[Channel, ChannelConfig] = {
    "live": ChannelConfig(200, 5),
    "sms": ChannelConfig(10, 40),
    "picture": ChannelConfig(4, 40),
}


class Relay:
    def __init__(
        self,
        connection: psycopg.Connection[Any],
        media_client: MediaServerClient,
        templates: Mapping[str, sms.SmsTemplate],
    ) -> None:
        self._templates = templates
        self._connection = connection
        self._media_client = media_client
        # Each unacked row's channel, and when its lease ends.
        self._unacked: dict[str, tuple[Channel, float]] = {}
        self._pause_seconds = 0.0

    def forward_rows(self, listener: OutboxListener, stop_event: threading.Event) -> None:
        try:
            while not stop_event.is_set():
                self._settle_acks()
                self._require_responsive_connection()
                if self._pause_seconds:
                    time.sleep(self._pause_seconds)
                    self._send_due_rows()
                else:
                    listener.wait_for_notification(POLL_SECONDS, self._send_due_rows)
        finally:
            # Release the unacked rows, so the next relay need not wait for their leases to expire.
            self._media_client.acks.put(
                (list(self._unacked), {"outcome": "retry", "reason": "connection lost"})
            )
            self._settle_acks()

    def _require_responsive_connection(self) -> None:
        self._media_client.require_connection()
        if any(deadline < time.monotonic() for _, deadline in self._unacked.values()):
            raise MediaConnectionError

    def _send_due_rows(self) -> bool:
        """Lease and send due rows. Returns whether to poll again soon, which is the case after any
        live event or a large batch."""
        free_capacity = {channel: config.capacity for channel, config in CHANNEL_CONFIGS.items()}
        for channel, _ in self._unacked.values():
            free_capacity[channel] -= 1
        requests = [
            LeaseRequest(channel, free_capacity[channel], config.lease_seconds)
            for channel, config in CHANNEL_CONFIGS.items()
        ]
        sms_quota = get_settings(SmsQuotaSettings).sms_per_customer_per_hour
        rows = queries.claim_outbox(self._connection, requests, sms_quota)
        for row in rows:
            deadline = time.monotonic() + CHANNEL_CONFIGS[row.channel].lease_seconds
            self._unacked[row.id] = (row.channel, deadline)
        live_rows = [row for row in rows if row.channel == "live"]
        self._send_live_events(live_rows)
        for row in rows:
            if row.channel == "sms":
                self._send_sms(row)
            elif row.channel != "live":
                self._media_client.send_message(row.channel, orjson.loads(row.payload), [row.id])
        is_busy = bool(live_rows) or len(rows) > CHANNEL_CONFIGS["sms"].capacity // 2
        is_heavy = sum(len(row.payload) for row in live_rows) > HEAVY_ROUND_BYTES
        self._pause_seconds = (
            HEAVY_PAUSE_SECONDS if is_heavy else BUSY_PAUSE_SECONDS if is_busy else 0
        )
        return is_busy

    def _send_live_events(self, rows: Sequence[LeasedRow]) -> None:
        if len(rows) > 1 and sum(len(row.payload) for row in rows) > LIVE_MESSAGE_LENGTH_MAX:
            self._send_live_events(rows[: len(rows) // 2])
            self._send_live_events(rows[len(rows) // 2 :])
        elif rows:
            # Each payload is a JSON array already; they are joined without being parsed.
            events = f"[{','.join(row.payload[1:-1] for row in rows)}]"
            self._media_client.send_message("live", events, [row.id for row in rows])

    def _send_sms(self, row: LeasedRow) -> None:
        if row.phone is None:
            self._media_client.acks.put(([row.id], {"outcome": "done", "reason": "account closed"}))
            return
        try:
            body = sms.render_sms(
                self._templates[row.topic], orjson.loads(row.payload), row.counterparty_name
            )
        except LookupError as error:
            log.error("cannot render an SMS template", error=error, topic=row.topic)
            self._media_client.acks.put(
                ([row.id], {"outcome": "failed", "reason": "template error"})
            )
            return
        message = Sms(
            id=row.id,
            to=row.phone,
            body=body,
            age_seconds=row.age_seconds,
            repeat=row.attempts > 1,
            is_security=row.is_security,
            undelivered_count=row.undelivered_count,
        )
        self._media_client.send_message("sms", message, [row.id])

    def _settle_acks(self) -> None:
        acks: dict[str, Ack] = {}
        while not self._media_client.acks.empty():
            row_ids, ack = self._media_client.acks.get()
            acks |= {row_id: ack for row_id in row_ids if self._unacked.pop(row_id, None)}
        if acks:
            queries.settle_outbox(self._connection, acks)


def run_relay(templates: Mapping[str, sms.SmsTemplate], stop_event: threading.Event) -> None:
    """Acquire the leader lock and relay, reconnecting after any error, until `stop_event` is
    set."""
    url = (
        get_settings(ApiSettings).direct_database_url or get_settings(DatabaseSettings).database_url
    )
    last_error_type: type[Exception] | None = None
    while not stop_event.is_set():
        try:
            with database.open_connection(url) as connection:
                listener = OutboxListener(connection)
                while not listener.try_acquire_leader_lock():
                    if stop_event.wait(POLL_SECONDS):
                        return
                with closing(MediaServerClient()) as media_client:
                    last_error_type = None
                    log.info("relaying")
                    Relay(connection, media_client, templates).forward_rows(listener, stop_event)
        except Exception as error:
            if type(error) is not last_error_type:
                log.warning("relay interrupted", error=error)
            last_error_type = type(error)
            stop_event.wait(RECONNECT_SECONDS)
