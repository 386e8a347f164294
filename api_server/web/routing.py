"""The decorator that declares a route's access level, schemas and error codes."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache, wraps
from typing import Any

import flask_smorest
import gevent
import orjson
from flask import Response, request
from marshmallow import Schema, ValidationError, fields
from werkzeug import Request
from werkzeug.exceptions import RequestEntityTooLarge

from api_server.infrastructure.database import FunctionResult
from api_server.web import openapi
from api_server.web.authentication import (
    Access,
    authenticate_request,
    enforce_deferred_limit,
    get_principal,
)
from api_server.web.idempotency import PAYLOAD_KEY
from api_server.web.schemas import RequestSchema
from api_server.web.server.connections import count_buffered_body_bytes
from api_server.web.server.flask_patches import JSON, JsonResponse
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import RateLimit

BODY_TIMEOUT_SECONDS = 10
SMALL_BODY_BYTES_MAX = 1024
FIELD_ERRORS_MAX = 10
# Above every field's own maximum, which is checked after parsing.
STRING_LENGTH_MAX = 2048
type View = Callable[..., Any]


class Routes(flask_smorest.Blueprint):  # type: ignore[misc]
    """A feature's blueprint."""

    def __init__(self, name: str, description: str) -> None:
        super().__init__(name, __name__, description=description)

    def declare_route(
        self,
        method_and_path: str,
        access: Access,
        *,
        body: type[Schema] | None = None,
        query: type[Schema] | None = None,
        response: type[Schema] | None = None,
        status: int = 200,
        errors: Sequence[ErrorCode] = (),
        idempotent: bool = False,
        doc: dict[str, Any] | None = None,
        operation_id: str | None = None,
        body_bytes_max: int | None = None,
        rate_limit: RateLimit | None = None,
        looks_up_first: bool = False,
    ) -> Callable[[View], View]:
        """Declare a route, such as `"POST /v1/cards"`.

        The view gets the loaded `body`, then the loaded `query`, then the path's values by name.
        It returns a `FunctionResult` (JSON that SQL built), a `Response`, None for no body, or a
        value for `response` to dump. `errors` lists its specific codes, and `doc` extends its
        OpenAPI operation. An `idempotent` view passes `get_idempotent_call()` to SQL.
        `operation_id` defaults to the name of the view, and `body_bytes_max` to the app's limit.
        `rate_limit` is an additional limit for each user, consumed before the body is read.
        A `looks_up_first` view calls `consume_phone_lookup` before any other I/O, so for a small
        body both rate limits are checked there, in one round trip.
        """
        method, path = method_and_path.split()
        body_schema, query_schema, response_schema = (
            schema_class() if schema_class else None for schema_class in (body, query, response)
        )

        def register_view(view: View) -> View:
            @wraps(view)
            def handle_request(**path_values: Any) -> Response:
                current_request: Request = request._get_current_object()  # type: ignore[attr-defined]
                defer_limit = looks_up_first and _is_small_body_received(current_request)
                authenticate_request(access, current_request, defer_limit=defer_limit)
                try:
                    if rate_limit:
                        rate_limit.consume(get_principal().user_id)
                    if body_bytes_max:
                        current_request.max_content_length = body_bytes_max
                    loaded = _load_arguments(body_schema, query_schema, current_request)
                    return _build_response(view(*loaded, **path_values), status, response_schema)
                finally:
                    # `rate_limited` takes precedence over a validation error.
                    enforce_deferred_limit()

            handle_request.access = access  # type: ignore[attr-defined]
            operation = openapi.Operation(
                access, body, query, response, status, errors, idempotent, "<" in path, doc or {}
            )
            document = openapi.build_operation_document(operation_id or view.__name__, operation)
            self.add_url_rule(
                path, view_func=self.doc(**document)(handle_request), methods=[method]
            )
            # `doc` wraps the view only to hold the document, so requests bypass that wrapper.
            endpoint = f"{self.name}.{view.__name__}"
            self.record(lambda state: state.app.endpoint(endpoint)(handle_request))
            return view

        return register_view


def _load_arguments(
    body_schema: Schema | None, query_schema: Schema | None, current_request: Request
) -> list[Any]:
    loaded = []
    if body_schema:
        payload = load_payload(body_schema, _parse_json_body(current_request))
        current_request.environ[PAYLOAD_KEY] = payload
        loaded.append(_build_model(body_schema, payload))
    if query_schema:
        loaded.append(_build_model(query_schema, _load_query(query_schema, current_request)))
    return loaded


def _is_small_body_received(current_request: Request) -> bool:
    """Whether the body can be read and parsed at once and cheaply."""
    return 0 < count_buffered_body_bytes(current_request.environ) <= SMALL_BODY_BYTES_MAX


def _build_model(schema: Schema, payload: dict[str, Any]) -> Any:
    return type(schema).model(**payload) if isinstance(schema, RequestSchema) else payload


def load_payload(schema: Schema, payload: object) -> Any:
    """Load `payload`, or raise `invalid_request` with the errors of each field."""
    try:
        _check_string_lengths(payload)
        return schema.load(payload)  # type: ignore[arg-type]
    except ValidationError as error:
        field_errors = list(error.messages_dict.items())[:FIELD_ERRORS_MAX]
        errors = {str(name)[:64]: _flatten_messages(messages) for name, messages in field_errors}
        detail = " ".join(
            " ".join(messages) if name == "_schema" else f"{name}: {' '.join(messages)}"
            for name, messages in errors.items()
        )
        raise ApiError(ErrorCode.INVALID_REQUEST, detail, errors=errors) from None


def load_value(name: str, field: fields.Field[Any], payload: object) -> Any:
    """Load one value that came from somewhere other than a body or query."""
    try:
        _check_string_lengths(payload)
        return field.deserialize(payload)
    except ValidationError as error:
        raise ApiError(
            ErrorCode.INVALID_REQUEST, f"{name}: {' '.join(_flatten_messages(error.messages))}"
        ) from None


def _check_string_lengths(payload: object) -> None:
    """Reject an oversized string before any field parses or normalizes it."""
    pending: list[tuple[str, object]] = [("_schema", payload)]
    for name, value in pending:
        if isinstance(value, str):
            if len(value) > STRING_LENGTH_MAX:
                message = f"Too long: it has {len(value)} characters."
                raise ValidationError({name: [message]})
        elif isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += ((name, element) for element in value)


def _flatten_messages(messages: Any) -> list[str]:
    if isinstance(messages, dict):
        return [
            f"{name}: {text}"
            for name, inner in messages.items()
            for text in _flatten_messages(inner)
        ]
    return [messages] if isinstance(messages, str) else list(messages)


def read_body() -> bytes:
    """Read up to `max_content_length` bytes, within `BODY_TIMEOUT_SECONDS`."""
    current_request: Request = request._get_current_object()  # type: ignore[attr-defined]
    limit, content_length = (
        current_request.max_content_length or 0,
        current_request.environ.get("CONTENT_LENGTH"),
    )
    if content_length and int(content_length) > limit:
        raise RequestEntityTooLarge
    is_buffered = count_buffered_body_bytes(current_request.environ) > 0
    try:
        with nullcontext() if is_buffered else gevent.Timeout(BODY_TIMEOUT_SECONDS):
            # `get_data` would silently truncate a body that has no Content-Length.
            content: bytes = current_request.input_stream.read(limit + 1)
    except gevent.Timeout:
        raise ApiError(ErrorCode.REQUEST_TIMEOUT) from None
    except OSError:
        raise ApiError(ErrorCode.BAD_REQUEST, "The body is cut short or wrongly chunked.") from None
    if len(content) > limit:
        raise RequestEntityTooLarge
    if content_length and len(content) < int(content_length):
        raise ApiError(ErrorCode.BAD_REQUEST, "The body is shorter than its `Content-Length`.")
    return content


def _parse_json_body(current_request: Request) -> object:
    if not (content := read_body()):
        return {}
    if current_request.environ.get("CONTENT_TYPE") != JSON and not current_request.is_json:
        raise ApiError(ErrorCode.UNSUPPORTED_MEDIA_TYPE)
    try:
        parsed = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        detail = f"The body is not valid JSON: {error.msg}, at character {error.pos}."
        raise ApiError(ErrorCode.MALFORMED_JSON, detail) from None
    if not isinstance(parsed, dict):
        raise ApiError(ErrorCode.INVALID_REQUEST, "The body must be a JSON object.")
    return parsed


def _load_query(schema: Schema, current_request: Request) -> Any:
    if current_request.query_string:
        return load_payload(schema, current_request.args.to_dict())
    return _load_defaults(schema).copy()


@cache
def _load_defaults(schema: Schema) -> Any:
    return load_payload(schema, {})


def _build_response(result: Any, status: int, schema: Schema | None) -> Response:
    if isinstance(result, Response):
        return result
    if schema is None:
        response = Response(status=status)
        del response.headers["Content-Type"]
        return response
    if not isinstance(result, FunctionResult):
        return JsonResponse(orjson.dumps(schema.dump(result)), status)
    response = JsonResponse((result.body or "").encode(), status)
    if result.replayed:
        response.headers["Idempotent-Replayed"] = "true"
    return response
