"""Builds the media server: a public listener for clients and an internal one for the API."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple
from wsgiref.types import WSGIApplication

import socketio
from flask import request

from media_socket_server import health
from media_socket_server.internal import InFlightCounter, RelayServer, create_internal_app
from media_socket_server.pictures.cloudinary_store import CloudinaryStore
from media_socket_server.pictures.routes import create_pictures_blueprint
from media_socket_server.pictures.settings import PictureSettings
from media_socket_server.realtime.connection_registry import ConnectionRegistry
from media_socket_server.realtime.fanout import RedisFanout
from media_socket_server.realtime.middleware import mount_socket_server
from media_socket_server.realtime.settings import SocketSettings
from media_socket_server.settings import MediaSettings
from media_socket_server.sms import status_callbacks
from media_socket_server.sms.dispatcher import SmsDispatcher
from media_socket_server.sms.routes import create_codes_blueprint
from media_socket_server.sms.settings import SmsSettings
from media_socket_server.sms.twilio_gateway import TwilioGateway
from shared.context import get_context
from shared.http import create_flask_app
from shared.rate_limits import PER_ADDRESS, get_client_address, start_limiter
from shared.settings import HttpSettings
from shared.ticket_settings import TicketSettings

DRAIN_TIMEOUT_SECONDS = 15


class Runtime(NamedTuple):
    """The concurrency primitives that the entry module provides."""

    async_mode: str
    # Calls a function on a native thread, off the event loop, and returns its result.
    run_in_thread: Callable[..., Any]


class MediaServer(NamedTuple):
    public: WSGIApplication
    internal: WSGIApplication
    in_flight: InFlightCounter

    def drain_requests(self) -> None:
        """Stop accepting work, and wait up to DRAIN_TIMEOUT_SECONDS for in-flight work and its
        acks."""
        self.in_flight.drain_requests(DRAIN_TIMEOUT_SECONDS)
        time.sleep(0.1)


def _apply_address_rate_limit() -> None:
    """Twilio's callbacks come from few addresses, so that route counts only invalid requests."""
    if request.blueprint != status_callbacks.BLUEPRINT_NAME:
        PER_ADDRESS.consume(get_client_address())


def create_media_server(runtime: Runtime) -> MediaServer:
    get_context().settings.validate(
        [HttpSettings, MediaSettings, PictureSettings, SmsSettings, SocketSettings, TicketSettings]
    )
    in_flight = InFlightCounter()
    gateway = TwilioGateway()
    dispatcher = SmsDispatcher(gateway)
    registry = ConnectionRegistry(runtime.async_mode)
    store = CloudinaryStore()

    relay = RelayServer(runtime.async_mode, in_flight)
    relay.register_handler("sms", dispatcher.deliver_sms)
    relay.register_handler("live", RedisFanout(registry).publish_batch)
    relay.register_handler("picture", store.destroy_picture)
    internal = create_internal_app(in_flight)
    internal.register_blueprint(create_codes_blueprint(dispatcher))
    internal.register_blueprint(create_pictures_blueprint(store, runtime.run_in_thread))

    public = create_flask_app(__name__)
    start_limiter(public)
    public.before_request(_apply_address_rate_limit)
    public.register_blueprint(status_callbacks.create_status_blueprint())
    public.register_blueprint(health.create_health_blueprint(relay, gateway, in_flight))
    return MediaServer(
        mount_socket_server(public, registry.server, in_flight),
        socketio.WSGIApp(relay.server, internal),
        in_flight,
    )
