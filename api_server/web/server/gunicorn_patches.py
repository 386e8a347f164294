"""Removes repeated work from gunicorn's request path."""

import time
from functools import cache, lru_cache
from typing import Any

import gevent
from gunicorn import util
from gunicorn.http import wsgi

from shared.security_headers import SECURITY_HEADERS

# Joining copies the body, and a client that does not read would keep that copy in memory.
JOINED_BYTES_MAX = 32 * 1024
_CONSTANT_HEADERS = frozenset([*SECURITY_HEADERS.items(), ("Content-Type", "application/json")])


class _WriteBuffer:
    """Replaces the response's socket, and buffers what is written to it."""

    data = b""

    def sendall(self, data: bytes) -> None:
        self.data += data


class OneWriteResponse(wsgi.Response):  # type: ignore[misc]
    """Sends the head with the first part of the body: one system call and packet, not two."""

    sock: Any

    def process_headers(self, headers: list[tuple[str, str]]) -> None:
        """gunicorn validates each header of each response, which a constant does not need."""
        super().process_headers([header for header in headers if header not in _CONSTANT_HEADERS])
        self.headers += filter(_CONSTANT_HEADERS.__contains__, headers)

    def write(self, arg: bytes) -> None:
        if self.headers_sent or len(arg) > JOINED_BYTES_MAX:
            super().write(arg)
            return
        client, self.sock = self.sock, _WriteBuffer()
        try:
            super().write(arg)
        finally:
            buffer, self.sock = self.sock, client
        # Yield so that a batch's responses are all built, then all sent, before more requests
        # are read. Grouping similar work reduces CPU cache misses.
        gevent.sleep(0)
        # gevent's `sendall` asks the kernel for the buffer's size first.
        if unsent := buffer.data[client.send(buffer.data) :]:
            client.sendall(unsent)
        gevent.sleep(0)


def freeze_config(config: Any) -> None:
    """gunicorn reads some twenty settings for each request, each through `__getattr__`."""
    vars(config).update({name: setting.get() for name, setting in config.settings.items()})


def patch_gunicorn() -> None:
    format_date, get_base_environ = lru_cache(maxsize=1)(util.http_date), cache(wsgi.base_environ)
    util.http_date = lambda timestamp=None: format_date(int(timestamp or time.time()))
    wsgi.base_environ = lambda config: get_base_environ(config).copy()
    wsgi.Response = OneWriteResponse
