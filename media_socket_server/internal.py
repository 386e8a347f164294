"""The internal listener. Its routes and its socket authenticate with the service secret."""

import hmac
import time
from collections.abc import Callable
from typing import Any

import socketio
from flask import Flask, g, request

from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.events import Ack, Channel
from shared.http import create_flask_app
from shared.logging import log
from shared.rate_limits import PER_ADDRESS, get_client_address
from shared.settings import HttpSettings

MESSAGE_BYTES_MAX = 32 * 1024 * 1024


class InFlightCounter:
    """Counts in-flight requests and outbox rows, for graceful shutdown."""

    def __init__(self) -> None:
        self.count = 0
        self.is_accepting = True

    def drain_requests(self, timeout_seconds: float) -> None:
        self.is_accepting = False
        deadline = time.monotonic() + timeout_seconds
        while self.count and time.monotonic() < deadline:
            time.sleep(0.05)


def _is_service_secret(candidate: object) -> bool:
    secret = get_settings(HttpSettings).service_secret
    return isinstance(candidate, str) and hmac.compare_digest(
        candidate.encode(errors="replace"), secret.encode()
    )


def create_internal_app(in_flight: InFlightCounter) -> Flask:
    app = create_flask_app(__name__)

    @app.before_request
    def authenticate_request() -> None:
        if not _is_service_secret(request.authorization and request.authorization.token):
            PER_ADDRESS.consume(get_client_address())
            raise ApiError(ErrorCode.UNAUTHENTICATED, "This listener needs the service secret.")
        if not in_flight.is_accepting:
            raise ApiError(ErrorCode.OVERLOADED, "The media server is shutting down.")
        in_flight.count += 1
        g.is_in_flight = True

    @app.teardown_request
    def finish_request(_error: BaseException | None) -> None:
        in_flight.count -= "is_in_flight" in g

    @app.post("/internal/ping")
    def handle_ping() -> dict[str, str]:
        return {"status": "ok"}

    return app


class RelayServer:
    """Receives outbox rows from the relay. A handler's return value is the row's ack."""

    def __init__(self, async_mode: str, in_flight: InFlightCounter) -> None:
        self.server = socketio.Server(
            async_mode=async_mode,
            transports=["websocket"],
            max_http_buffer_size=MESSAGE_BYTES_MAX,
            ping_interval=5,
            ping_timeout=10,
        )
        self.relay_sids: set[str] = set()
        self._in_flight = in_flight
        self.server.on("connect", self._handle_connect)
        self.server.on("disconnect", lambda sid, _reason: self.relay_sids.discard(sid))

    def register_handler(self, channel: Channel, handler: Callable[[Any], Ack]) -> None:
        def handle_message(_sid: str, message: object = None, *_extra: object) -> Ack:
            if not self._in_flight.is_accepting:
                return {"outcome": "retry", "reason": "shutting down"}
            self._in_flight.count += 1
            try:
                return handler(message)
            except Exception as error:
                log.error("cannot handle an outbox row", channel=channel, error=error)
                return {"outcome": "retry", "reason": type(error).__name__}
            finally:
                self._in_flight.count -= 1

        self.server.on(channel, handle_message)

    def _handle_connect(self, sid: str, _environ: object, auth: object = None) -> bool:
        if not (isinstance(auth, dict) and _is_service_secret(auth.get("secret"))):
            log.warning("rejected an unauthenticated client on the internal socket")
            return False
        self.relay_sids.add(sid)
        return True
