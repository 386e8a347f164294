"""Fans out each batch from the relay to the other media servers with Redis pub/sub.

Pub/sub drops messages for a disconnected subscriber. Each server therefore gives its batches
sequence numbers and repeats the last one in heartbeats, so a subscriber detects a gap."""

import queue
import secrets
import threading
import time
from contextlib import suppress

from redis import Redis, RedisError

from media_socket_server.realtime.connection_registry import ConnectionRegistry
from shared.context import get_settings, start_thread
from shared.events import Ack
from shared.logging import log
from shared.rate_limits import REDIS_TIMEOUTS
from shared.settings import HttpSettings

CHANNEL = "payzer:live"
PUBLISH_QUEUE_LENGTH_MAX = 200
HEARTBEAT_SECONDS = 1
HEARTBEAT_TIMEOUT_SECONDS = 5
RECONNECT_SECONDS = 0.5


class RedisFanout:
    def __init__(self, registry: ConnectionRegistry) -> None:
        self._registry = registry
        self._redis = Redis.from_url(
            get_settings(HttpSettings).redis_url,
            decode_responses=True,
            retry=None,
            **REDIS_TIMEOUTS,
        )
        self._server_id = secrets.token_hex(8)
        self._started_at = time.monotonic()
        self._sequence = 0
        self._last_sequences: dict[str, int] = {}
        self._publish_queue: queue.Queue[str] = queue.Queue(PUBLISH_QUEUE_LENGTH_MAX)
        first_attempt_done = threading.Event()
        start_thread(self._run_subscriber, first_attempt_done)
        start_thread(self._run_publisher)
        first_attempt_done.wait()

    def publish_batch(self, batch: str) -> Ack:
        """Deliver `batch` locally and queue it for Redis. Neither delivery nor the ack waits for
        it."""
        self._registry.deliver_batch(batch)
        self._sequence += 1
        with suppress(queue.Full):
            self._publish_queue.put_nowait(f"{self._server_id} {self._sequence} {batch}")
        return {"outcome": "done"}

    def _run_publisher(self) -> None:
        while True:
            try:
                message = self._publish_queue.get(timeout=HEARTBEAT_SECONDS)
            except queue.Empty:
                if not self._publish_queue.empty():
                    continue
                message = f"{self._server_id} {self._sequence} "
            with suppress(RedisError):
                self._redis.publish(CHANNEL, message)

    def _run_subscriber(self, first_attempt_done: threading.Event) -> None:
        was_subscribed = True
        while True:
            try:
                with self._redis.pubsub() as subscription:
                    subscription.subscribe(CHANNEL)
                    # This server receives its own heartbeats, so a timeout means a dead connection.
                    while message := subscription.get_message(timeout=HEARTBEAT_TIMEOUT_SECONDS):
                        was_subscribed = True
                        first_attempt_done.set()
                        if message["type"] == "message":
                            self._handle_message(*message["data"].split(" ", 2))
            except Exception as error:
                if was_subscribed:
                    log.warning("cannot subscribe to the other media servers", error=error)
                was_subscribed = False
            first_attempt_done.set()
            time.sleep(RECONNECT_SECONDS)

    def _handle_message(self, server_id: str, sequence: str, batch: str) -> None:
        if server_id == self._server_id:
            return
        expected_sequence = int(sequence) - bool(batch)
        # Batches published before this server started are not a gap.
        is_starting = time.monotonic() < self._started_at + HEARTBEAT_TIMEOUT_SECONDS
        last_sequence = self._last_sequences.get(server_id, expected_sequence if is_starting else 0)
        self._last_sequences[server_id] = int(sequence)
        if last_sequence < expected_sequence:
            log.warning("missed live events", batches=expected_sequence - last_sequence)
            self._registry.reset_connections()
        if batch:
            self._registry.deliver_batch(batch)
