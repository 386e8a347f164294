"""Passes each Socket.IO request through the Flask app first, so that it gets the same proxy
handling, rate limits, logging and error responses as any other request."""

from collections.abc import Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, request
from werkzeug.test import run_wsgi_app

from media_socket_server.internal import InFlightCounter
from media_socket_server.realtime.settings import SocketSettings
from media_socket_server.realtime.sockets import BoundedServer
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

PATH = "/socket.io/"


def mount_socket_server(
    app: Flask, server: BoundedServer, in_flight: InFlightCounter
) -> WSGIApplication:
    def check_capacity() -> Response:
        if "sid" not in request.args:
            if not in_flight.is_accepting:
                raise ApiError(ErrorCode.OVERLOADED, "The media server is shutting down.")
            if server.socket_count >= get_settings(SocketSettings).sockets_max:
                raise ApiError(
                    ErrorCode.OVERLOADED, "This media server holds all the sockets that it may."
                )
        return Response(status=HTTPStatus.NO_CONTENT)

    app.add_url_rule(PATH, "polling", check_capacity, methods=["GET", "POST", "OPTIONS"])
    app.add_url_rule(PATH, "websocket", check_capacity, websocket=True)

    def handle_request(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] != PATH:
            return app(environ, start_response)
        body, status, headers = run_wsgi_app(app, environ, buffered=True)
        if not status.startswith(f"{HTTPStatus.NO_CONTENT}"):
            start_response(status, headers.to_wsgi_list())
            return body
        # Compression would hold far more memory for each socket than its small events save.
        environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)
        response: Iterable[bytes] = server.handle_request(environ, start_response)
        return response

    return handle_request
