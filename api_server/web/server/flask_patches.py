"""Skips the per-request work of Flask features that the API does not use."""

from collections.abc import Callable, Iterable, Mapping
from http import HTTPStatus
from typing import Any, ClassVar
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Request, Response
from flask.globals import request_ctx
from flask.sessions import NullSession, SessionInterface
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import Headers
from werkzeug.routing import Map, MapAdapter, Rule

JSON = "application/json"
_STATUS_LINES = {status.value: f"{status.value} {status.phrase.upper()}" for status in HTTPStatus}


class CachingMapAdapter(MapAdapter):
    """Caches the match of each route that has no path parameters."""

    _static_rules: ClassVar[dict[tuple[Map, str, str], Rule]] = {}

    def match(self, **_: Any) -> tuple[Rule, Mapping[str, Any]]:  # type: ignore[override]
        key = (self.map, self.default_method, self.path_info)
        if rule := self._static_rules.get(key):
            return rule, {}
        rule, values = super().match(return_rule=True)
        if not values:
            self._static_rules[key] = rule
        return rule, values


class NoSessions(SessionInterface):
    """The API has no cookie sessions, so every request shares one read-only null session."""

    _session = NullSession()

    def open_session(self, _app: Flask, _request: Request) -> NullSession:
        return self._session


class OptimizedFlask(Flask):
    """Request and teardown hooks still run if any are registered."""

    session_interface = NoSessions()

    def preprocess_request(self) -> ResponseReturnValue | None:
        if self.before_request_funcs or self.url_value_preprocessors:
            return super().preprocess_request()
        return None

    def process_response(self, response: Response) -> Response:
        if self.after_request_funcs or request_ctx._after_request_functions:
            return super().process_response(response)
        return response

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No view is a coroutine, so skip inspecting it on each request."""
        return func

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        """Only a redirect needs the host parsed, and no call under /v1/ redirects."""
        if request is None or not request.path.startswith("/v1/"):
            return super().create_url_adapter(request)
        return CachingMapAdapter(self.url_map, "", "/", "", "http", request.path, request.method)

    def do_teardown_request(self, *error: Any) -> None:
        if self.teardown_request_funcs:
            super().do_teardown_request(*error)

    def do_teardown_appcontext(self, *error: Any) -> None:
        if self.teardown_appcontext_funcs:
            super().do_teardown_appcontext(*error)


class JsonResponse(Response):
    """A complete JSON body, which skips `Response`'s header and body normalization."""

    def __init__(self, body: bytes, status: int) -> None:
        self.headers = Headers()
        self.headers.add("Content-Type", JSON)
        self.headers.add("Content-Length", str(len(body)))
        self._status, self._status_code = _STATUS_LINES[status], status
        self.response, self.direct_passthrough, self._on_close = [body], False, []

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(self._status, self.headers.to_wsgi_list())
        return [] if environ["REQUEST_METHOD"] == "HEAD" else self.response  # type: ignore[return-value]
