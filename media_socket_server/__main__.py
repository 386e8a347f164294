"""The media server's entry point, and the only module that imports eventlet."""

import io
from contextlib import redirect_stderr

# eventlet prints two notices here, which are not JSON: that it is deprecated, and that it cannot
# patch one lock. Python 3.14 keeps that lock in a default argument of `threading`, and takes it
# only for a moment, when a foreign thread ends.
with redirect_stderr(io.StringIO()):
    import eventlet

    eventlet.monkey_patch()

import logging
import signal
from collections.abc import Iterable, Sequence
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import eventlet.tpool
import eventlet.websocket
import eventlet.wsgi

from media_socket_server.app import Runtime, create_media_server
from media_socket_server.realtime.settings import SocketSettings
from media_socket_server.realtime.sockets import MeteredSocket
from media_socket_server.settings import MediaSettings
from shared import logging as logs
from shared.context import AppContext, get_settings, install_context
from shared.metrics import serve_metrics
from shared.open_files import raise_open_file_limit
from shared.settings import HttpSettings

# Capacity beyond `sockets_max`, for health checks and for rejecting further clients.
SPARE_CONNECTIONS = 5000
IDLE_TIMEOUT_SECONDS = 60


def main() -> None:
    install_context(AppContext.from_environment())
    logs.configure_logging("media")
    eventlet.websocket.RFC6455WebSocket._apply_mask = staticmethod(_unmask_payload)
    server = create_media_server(Runtime("eventlet", eventlet.tpool.execute))
    serve_metrics()
    http, media = get_settings(HttpSettings), get_settings(MediaSettings)
    connections_max = get_settings(SocketSettings).sockets_max + SPARE_CONNECTIONS
    raise_open_file_limit(connections_max + SPARE_CONNECTIONS)
    for address, app in (
        ((media.media_internal_host, media.media_internal_port), server.internal),
        ((http.host, media.media_port), _wrap_with_metering(server.public)),
    ):
        eventlet.spawn(
            eventlet.wsgi.server,
            eventlet.listen(address, backlog=2048, reuse_port=False),
            app,
            max_size=connections_max,
            socket_timeout=IDLE_TIMEOUT_SECONDS,
            log=logging.getLogger("eventlet.wsgi"),
            log_output=False,
            debug=False,
        )
    stop_signals: list[int] = []
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda number, _frame: stop_signals.append(number))
    while not stop_signals:
        eventlet.sleep(0.1)
    server.drain_requests()


def _unmask_payload(data: bytes, mask: Sequence[int], length: int = 0, offset: int = 0) -> bytes:
    """XOR `data` with the WebSocket mask as one integer. eventlet's per-byte loop costs more than
    the rest of an event's handling."""
    key = (bytes(mask) * (len(data) // 4 + 2))[offset % 4 :][: len(data)]
    return (int.from_bytes(data) ^ int.from_bytes(key)).to_bytes(len(data))


def _wrap_with_metering(app: WSGIApplication) -> WSGIApplication:
    def handle_request(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # eventlet's WebSocket handler obtains its socket from `get_socket`.
        metered_socket = MeteredSocket(environ["eventlet.input"].get_socket())
        environ["eventlet.input"].get_socket = lambda: metered_socket
        return app(environ, start_response)

    return handle_request


if __name__ == "__main__":
    main()
