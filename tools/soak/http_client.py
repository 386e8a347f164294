"""An HTTP client on raw streams, so that a request can be truncated at any byte and costs little
CPU."""

import asyncio
import socket
import struct
from typing import Any, Literal, NamedTuple

import orjson

TIMEOUT_SECONDS = 20
type NetworkFault = Literal["request cut short", "reply dropped"]
type Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Response(NamedTuple):
    status: int
    body: bytes

    def json(self) -> Any:
        return orjson.loads(self.body or b"{}")


class ConnectionFailedError(Exception):
    """No connection could be made, so the server saw nothing."""


def encode_request(method: str, path: str, token: str, body: object = None, key: str = "") -> bytes:
    content = b"" if body is None else orjson.dumps(body)
    return (
        f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
        f"Idempotency-Key: {key}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(content)}\r\n\r\n"
    ).encode() + content


class Server:
    def __init__(self, port: int) -> None:
        self._port = port
        self._idle: list[Streams] = []

    async def send_request(
        self, request: bytes, network_fault: NetworkFault | None = None
    ) -> Response | None:
        """Return None if the request was at least partly sent and no complete response arrived."""
        reader, writer = await self._acquire_connection()
        try:
            if network_fault:
                writer.write(request[:-5] if network_fault == "request cut short" else request)
                # Long enough for the server to start, and often too short for it to finish.
                await asyncio.sleep(0.002)
            else:
                writer.write(request)
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    head = (await reader.readuntil(b"\r\n\r\n")).lower()
                    length = head.partition(b"content-length:")[2].partition(b"\r")[0]
                    response = Response(int(head[9:12]), await reader.readexactly(int(length or 0)))
                if b"connection: close" in head:
                    writer.close()
                else:
                    self._idle.append((reader, writer))
                return response
        except OSError, asyncio.IncompleteReadError:
            pass
        reset_connection(writer)
        return None

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    async def _acquire_connection(self) -> Streams:
        while self._idle:
            reader, writer = self._idle.pop()
            if not (reader.at_eof() or writer.is_closing()):
                return reader, writer
            writer.close()
        try:
            return await asyncio.open_connection("127.0.0.1", self._port)
        except OSError:
            raise ConnectionFailedError from None


def reset_connection(writer: asyncio.StreamWriter) -> None:
    """Close the connection with a TCP reset."""
    if not writer.is_closing():
        linger = struct.pack("ii", 1, 0)
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        writer.transport.abort()
