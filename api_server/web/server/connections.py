"""Limits each client's share of a worker: connections, bytes and event-loop time."""

import socket
import struct
import time
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import gevent
import gunicorn.util
import orjson
from gunicorn.http import message, parser, unreader
from gunicorn.http.body import LengthReader
from gunicorn.workers.ggevent import GeventWorker

from api_server.web.server.load_balancing import WorkerConnectionCount
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.open_files import raise_open_file_limit
from shared.settings import HttpSettings

CONNECTIONS_PER_WORKER = 2000
# Extra capacity, so that a full worker can accept a connection and then evict or reject.
SPARE_CONNECTIONS = 200
# In a full worker, a connection that has started no request for this long can be evicted.
EVICTABLE_AFTER_SECONDS = 2
REJECT_TIMEOUT_SECONDS = 0.5
HEAD_BYTES_MAX = 32 * 1024
READ_BYTES_MAX = 64 * 1024
# The kernel would otherwise buffer megabytes for each client that does not read.
SEND_BUFFER_BYTES = 64 * 1024
# Larger than a typical request, so the hot path never yields here.
YIELD_AFTER_BYTES = 2048
# With 0, gevent may resume the greenlet 50 times before it polls other sockets.
YIELD_SECONDS = 1e-6
# SO_LINGER with a timeout of 0: closing sends a reset and discards the unsent data.
RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class YieldingReader(unreader.SocketUnreader):  # type: ignore[misc]
    """gevent switches only when a socket is empty, so a client that sends continuously would
    starve other connections and every timeout."""

    max_body_chunk = READ_BYTES_MAX

    def chunk(self, size_hint: int | None = None) -> bytes:
        data: bytes = super().chunk(size_hint)
        if len(data) > YIELD_AFTER_BYTES:
            gevent.sleep(YIELD_SECONDS)
        return data


class BoundedRequest(message.Request):  # type: ignore[misc]
    def parse(self, reader: YieldingReader) -> Any:
        # gunicorn's own bound is its longest header times the most headers: 800 KiB.
        self.max_buffer_headers = HEAD_BYTES_MAX
        if reader.buf.tell():
            # This request is pipelined, so yield to other connections first.
            gevent.sleep(YIELD_SECONDS)
        return super().parse(reader)


class BoundedWorker(GeventWorker):  # type: ignore[misc]
    """When full, gunicorn stops accepting, so stalled clients would block all others."""

    connection_count: WorkerConnectionCount

    def init_process(self) -> None:
        # When each connection last began a request, oldest first.
        self._last_active: dict[socket.socket, float] = {}
        self.worker_connections = CONNECTIONS_PER_WORKER + SPARE_CONNECTIONS
        raise_open_file_limit(2 * self.worker_connections)
        parser.SocketUnreader = YieldingReader
        parser.RequestParser.mesg_class = BoundedRequest
        super().init_process()

    def load_wsgi(self) -> None:
        super().load_wsgi()
        self.wsgi: WSGIApplication = _apply_write_timeout(self.wsgi)

    def handle(self, listener: object, client: socket.socket, address: object) -> None:
        if len(self._last_active) >= CONNECTIONS_PER_WORKER and not self._evict_idle_connection():
            _reject_connection(client)
            return
        self._last_active[client] = time.monotonic()
        self.connection_count.set_count(len(self._last_active))
        try:
            with suppress(OSError):
                client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
            super().handle(listener, client, address)
        finally:
            self._last_active.pop(client, None)
            self.connection_count.set_count(len(self._last_active))

    def handle_request(
        self, name: object, request: BoundedRequest, client: socket.socket, address: object
    ) -> None:
        if self._last_active.pop(client, None) is None:
            raise StopIteration  # Evicted. gunicorn closes the connection on StopIteration.
        self._last_active[client] = time.monotonic()
        if self.connection_count.should_shed():
            request.force_close()
        # The requests that have arrived are all parsed before any is served, for warm caches.
        gevent.sleep(0)
        try:
            super().handle_request(name, request, client, address)
        except TimeoutError:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
            raise StopIteration from None
        # Reads have timeouts of their own, which need no timer for each system call.
        client.settimeout(None)

    def _evict_idle_connection(self) -> bool:
        client, last_active_at = next(iter(self._last_active.items()))
        if time.monotonic() - last_active_at < EVICTABLE_AFTER_SECONDS:
            return False
        del self._last_active[client]
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)
        return True


def count_buffered_body_bytes(environ: WSGIEnvironment) -> int:
    """Return the body's length if all of it has been read from the socket, and otherwise 0."""
    reader = getattr(environ["wsgi.input"], "reader", None)
    if isinstance(reader, LengthReader) and reader.length <= reader.unreader.buf.tell():
        return int(reader.length)
    return 0


def _apply_write_timeout(app: WSGIApplication) -> WSGIApplication:
    """Bound each write of every response, whether it is whole, streamed or a file."""
    timeout_seconds = get_settings(HttpSettings).socket_timeout_seconds

    def serve_with_timeout(
        environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterable[bytes]:
        body = app(environ, start_response)
        environ["gunicorn.socket"].settimeout(timeout_seconds)
        return body

    return serve_with_timeout


def _reject_connection(client: socket.socket) -> None:
    # Closing with the request unread would reset the connection, and might lose the response.
    with client, suppress(OSError), gevent.Timeout(REJECT_TIMEOUT_SECONDS, False):
        client.sendall(_build_raw_response(ApiError(ErrorCode.OVERLOADED)))
        client.recv(READ_BYTES_MAX)


def write_problem(client: socket.socket, status: int, _reason: str, _message: str) -> None:
    """Replaces gunicorn's HTML page for a request that never reaches Flask."""
    if status == HTTPStatus.INTERNAL_SERVER_ERROR:
        error = ApiError(ErrorCode.INTERNAL_ERROR)
    else:
        detail = "The request line or headers are malformed or too large."
        error = ApiError(ErrorCode.BAD_REQUEST, detail)
    gunicorn.util.write_nonblock(client, _build_raw_response(error))


def _build_raw_response(error: ApiError) -> bytes:
    body = orjson.dumps(error.build_problem())
    head = (
        f"HTTP/1.1 {error.status} {HTTPStatus(error.status).phrase}\r\nConnection: close\r\n"
        f"Content-Type: application/problem+json\r\nContent-Length: {len(body)}\r\n"
    )
    if retry_after_seconds := error.members.get("retry_after_seconds"):
        head += f"Retry-After: {retry_after_seconds}\r\n"
    return f"{head}\r\n".encode() + body
