"""A TCP proxy between a relay and a media server that records acknowledged messages. It does not
read the outbox, so it also detects rows that were never written."""

import asyncio
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson
from wsproto.frame_protocol import FrameProtocol, Opcode

from tools.soak.http_client import reset_connection

# A Socket.IO event (42) or its ack (43), and the number that pairs them.
_PACKET = re.compile(r"4[23](\d+)")


class MoneyEvent(NamedTuple):
    type: str
    transaction_id: str
    card_id: str
    amount_minor: int
    balance_after_minor: int


@dataclass
class AckLog:
    """The messages that the media servers acknowledged."""

    # By user, and then by the entry's sequence number.
    money: dict[str, dict[int, MoneyEvent]] = field(default_factory=lambda: defaultdict(dict))
    # The user, the type, and the id of the request, deposit, withdrawal or debt.
    lifecycle_events: set[tuple[str, str, str]] = field(default_factory=set)
    # The phone number, and the reference at the end of each receipt.
    sms_messages: set[tuple[str, str]] = field(default_factory=set)
    duplicate_count: int = 0
    deferred_sms_count: int = 0

    def record_message(self, channel: str, message: Any, outcome: str) -> None:
        if outcome != "done":
            self.deferred_sms_count += channel == "sms"
        elif channel == "sms" and "Balance " in message["body"]:
            self.sms_messages.add((message["to"], message["body"][-9:-1]))
        elif channel == "live":
            for event in orjson.loads(message):
                self._record_event(event["user_id"], sys.intern(event["type"]), event["data"])

    def _record_event(self, user_id: str, kind: str, data: dict[str, Any]) -> None:
        if not kind.startswith("money."):
            self.lifecycle_events.add((user_id, kind, data.get("id", "")))
            return
        self.duplicate_count += data["sequence"] in self.money[user_id]
        self.money[user_id][data["sequence"]] = MoneyEvent(
            kind,
            data["transaction_id"],
            sys.intern(data["card_id"]),
            data["amount_minor"],
            data["balance_after_minor"],
        )


class RecordingProxy:
    def __init__(self, port: int, media_port: int, ack_log: AckLog) -> None:
        self.port = port
        self._media_port = media_port
        self._heard = ack_log
        self._links: set[asyncio.StreamWriter] = set()
        # The direction in which all traffic is dropped: "events", "acks" or None.
        self.dropped_direction: str | None = None
        self.dropped_bytes = 0

    @property
    def is_active(self) -> bool:
        return bool(self._links)

    async def start_server(self) -> asyncio.Server:
        return await asyncio.start_server(self._proxy_connection, "127.0.0.1", self.port)

    def reset_connections(self) -> None:
        self.dropped_direction = None
        for link in self._links:
            reset_connection(link)

    async def _proxy_connection(
        self, from_relay: asyncio.StreamReader, relay: asyncio.StreamWriter
    ) -> None:
        try:
            from_media, media = await asyncio.open_connection("127.0.0.1", self._media_port)
        except OSError:
            reset_connection(relay)
            return
        unacked: dict[str, list[Any]] = {}

        def record_ack(number: str, ack: list[Any]) -> None:
            channel, message = unacked.pop(number)
            self._heard.record_message(channel, message, ack[0]["outcome"])

        self._links.add(relay)
        try:
            await asyncio.gather(
                self._forward_stream("events", from_relay, media, unacked.__setitem__),
                self._forward_stream("acks", from_media, relay, record_ack),
            )
        finally:
            self._links.discard(relay)

    async def _forward_stream(
        self,
        direction: str,
        source: asyncio.StreamReader,
        sink: asyncio.StreamWriter,
        record_message: Callable[[str, list[Any]], None],
    ) -> None:
        packets = _PacketParser(from_server=direction == "acks")
        with suppress(OSError, asyncio.IncompleteReadError):
            sink.write(await source.readuntil(b"\r\n\r\n"))
            while chunk := await source.read(1 << 20):
                if self.dropped_direction == direction:
                    self.dropped_bytes += len(chunk)
                elif not sink.is_closing():
                    sink.write(chunk)
                for number, arguments in packets.parse_chunk(chunk):
                    record_message(number, arguments)
        reset_connection(sink)


class _PacketParser:
    """Parses Socket.IO events or acks from one direction of a WebSocket."""

    def __init__(self, *, from_server: bool) -> None:
        self._frames = FrameProtocol(client=from_server, extensions=[])
        self._parts: list[str] = []

    def parse_chunk(self, chunk: bytes) -> Iterator[tuple[str, list[Any]]]:
        self._frames.receive_bytes(chunk)
        for frame in self._frames.received_frames():
            if frame.opcode is Opcode.TEXT:
                self._parts.append(str(frame.payload))
                if frame.message_finished:
                    text, self._parts = "".join(self._parts), []
                    if packet := _PACKET.match(text):
                        yield packet[1], orjson.loads(text[packet.end() :])
