"""Middleware for every HTTP listener: request ids, logs, metrics, security headers and errors."""

import random
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from functools import cache, partial
from time import perf_counter
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import orjson
from flask import Flask, Response, request
from prometheus_client import Histogram
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.wsgi import ClosingIterator

from shared.context import AppContext, find_context, get_context, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.logging import log
from shared.metrics import API_ERRORS_TOTAL, REQUEST_SECONDS
from shared.security_headers import SECURITY_HEADERS
from shared.settings import HttpSettings

BODY_BYTES_MAX = 64 * 1024
PROBLEM_JSON = "application/problem+json"
FORWARDING_HEADERS = ("HTTP_X_FORWARDED_FOR", "HTTP_FORWARDED", "HTTP_X_REAL_IP")
_ERROR_CODES_BY_STATUS = {
    404: ErrorCode.NOT_FOUND,
    405: ErrorCode.METHOD_NOT_ALLOWED,
    413: ErrorCode.BODY_TOO_LARGE,
    415: ErrorCode.UNSUPPORTED_MEDIA_TYPE,
}
_is_request_id = re.compile(r"[A-Za-z0-9_-]{8,64}").fullmatch
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


def create_flask_app(
    import_name: str, static_folder: str | None = None, app_class: type[Flask] = Flask
) -> Flask:
    """Create an app that serves every request in the current `AppContext`."""
    app = app_class(import_name, static_folder=static_folder)
    app.extensions["context"] = get_context()
    app.config["MAX_CONTENT_LENGTH"] = BODY_BYTES_MAX
    app.url_map.merge_slashes = app.url_map.redirect_defaults = False
    app.register_error_handler(ApiError, build_problem_response)
    app.register_error_handler(HTTPException, handle_http_exception)
    app.register_error_handler(Exception, _handle_unexpected_error)
    proxies = get_settings(HttpSettings).trusted_proxies
    wsgi_app = _reject_forwarded_requests(app) if proxies is None else app.wsgi_app
    wsgi_app = _instrument_requests(wsgi_app, get_context())
    if proxies:
        wsgi_app = ProxyFix(wsgi_app, x_for=proxies, x_proto=1)
    app.wsgi_app = wsgi_app  # type: ignore[method-assign,assignment]
    return app


def _reject_forwarded_requests(app: Flask) -> WSGIApplication:
    """Without `trusted_proxies`, trusting a forwarding header would let clients forge addresses,
    and ignoring it would put all of them under the proxy's rate limits."""
    serve = app.wsgi_app

    def dispatch_request(
        environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterable[bytes]:
        if environ.keys().isdisjoint(FORWARDING_HEADERS):
            return serve(environ, start_response)
        with app.request_context(environ):
            return build_problem_response(ApiError(ErrorCode.PROXY_NOT_CONFIGURED))(
                environ, start_response
            )

    return dispatch_request


def build_problem_response(error: ApiError) -> Response:
    API_ERRORS_TOTAL.labels(error.code).inc()
    request.environ["payzer.error_code"] = error.code
    response = Response(orjson.dumps(error.build_problem()), error.status, mimetype=PROBLEM_JSON)
    if "retry_after_seconds" in error.members:
        response.headers["Retry-After"] = str(error.members["retry_after_seconds"])
    if error.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _handle_unexpected_error(error: Exception) -> Response:
    log.error("unexpected error", error=error, request_id=request_id.get())
    return build_problem_response(ApiError(ErrorCode.INTERNAL_ERROR))


def handle_http_exception(error: HTTPException) -> Response:
    code = _ERROR_CODES_BY_STATUS.get(error.code or 400, ErrorCode.BAD_REQUEST)
    detail = None
    if code is ErrorCode.BODY_TOO_LARGE:
        detail = f"The body is larger than the {request.max_content_length} bytes that fit here."
    response = build_problem_response(ApiError(code, detail))
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response


@cache
def _get_latency_histogram(method: str, route: str, status: str) -> Histogram:
    return REQUEST_SECONDS.labels(method, route, status)


def _iterate_in_context(body: Iterable[bytes], context: AppContext) -> Iterator[bytes]:
    """A streamed body runs application code after the WSGI call has returned."""
    chunks = iter(body)
    while True:
        with context.bind():
            chunk = next(chunks, None)
        if chunk is None:
            return
        yield chunk


def _instrument_requests(app: WSGIApplication, context: AppContext) -> WSGIApplication:
    """This is WSGI middleware, because Flask's request hooks cost several times as much."""

    def observe_request(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started_at = perf_counter()
        identifier = environ.get("HTTP_X_REQUEST_ID", "")
        if not _is_request_id(identifier):
            identifier = f"{random.getrandbits(64):016x}"
        request_id.set(identifier)

        def start_observed_response(
            status: str, headers: list[tuple[str, str]], exc_info: Any = None, /
        ) -> Any:
            header_names = dict(headers)
            headers += [
                header for header in SECURITY_HEADERS.items() if header[0] not in header_names
            ]
            headers.append(("X-Request-Id", identifier))
            # The route's pattern is logged, never the path or query, which hold users' data.
            rule = environ["werkzeug.request"].url_rule
            method, route = (environ["REQUEST_METHOD"], rule.rule) if rule else ("", "unmatched")
            seconds = perf_counter() - started_at
            _get_latency_histogram(method, route, status[:3]).observe(seconds)
            log.info(
                "request",
                request_id=identifier,
                method=method,
                route=route,
                status=int(status[:3]),
                refusal=environ.get("payzer.error_code"),
                ms=round(seconds * 1000, 2),
            )
            return start_response(status, headers, exc_info)

        if find_context() is context:
            return app(environ, start_observed_response)
        body = context.call(app, environ, start_observed_response)
        close_body = partial(context.call, body.close) if hasattr(body, "close") else None
        return ClosingIterator(_iterate_in_context(body, context), close_body)

    return observe_request
