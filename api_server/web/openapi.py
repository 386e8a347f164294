"""Builds the OpenAPI document from the routes' schemas, and serves it with Swagger UI."""

from collections import defaultdict
from collections.abc import Sequence
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import flask_smorest
import flask_swagger_ui
import orjson
from apispec.utils import deepupdate
from flask import Flask, Response, send_from_directory
from marshmallow import Schema, fields
from werkzeug.exceptions import HTTPException

from api_server.web.authentication import Access
from api_server.web.fields import EXAMPLE_ID, IdConverter, build_field_metadata
from api_server.web.idempotency import KEY_PATTERN
from shared.error_codes import ErrorCode
from shared.http import PROBLEM_JSON, handle_http_exception

_COMMON_ERRORS = (
    ErrorCode.BAD_REQUEST,
    ErrorCode.RATE_LIMITED,
    ErrorCode.INTERNAL_ERROR,
    ErrorCode.DEPENDENCY_DOWN,
    ErrorCode.OVERLOADED,
    ErrorCode.OUTCOME_UNKNOWN,
    ErrorCode.ACCOUNT_BUSY,
    ErrorCode.CLOCK_UNCONFIRMED,
    ErrorCode.PROXY_NOT_CONFIGURED,
)
_TOKEN_ERRORS = (ErrorCode.UNAUTHENTICATED, ErrorCode.TOKEN_EXPIRED, ErrorCode.SESSION_ENDED)
_BODY_ERRORS = (
    ErrorCode.MALFORMED_JSON,
    ErrorCode.REQUEST_TIMEOUT,
    ErrorCode.BODY_TOO_LARGE,
    ErrorCode.UNSUPPORTED_MEDIA_TYPE,
    ErrorCode.INVALID_REQUEST,
)
_IDEMPOTENCY_ERRORS = (
    ErrorCode.IDEMPOTENCY_KEY_REQUIRED,
    ErrorCode.IDEMPOTENCY_KEY_REUSED,
    ErrorCode.IDEMPOTENCY_KEY_CANCELLED,
)
_KEY_HEADER = {
    "in": "header",
    "name": "Idempotency-Key",
    "required": True,
    "description": "New for each intent, and the same for each retry of it. It never expires.",
    "schema": {"type": "string", "pattern": f"^{KEY_PATTERN}$"},
    "example": EXAMPLE_ID,
}
_REPLAYED_HEADER = {
    "description": "`true` when this is the stored first response.",
    "schema": {"type": "string"},
}
_SWAGGER_UI_CSP = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'"


class Problem(Schema):
    title = fields.String(
        required=True, metadata=build_field_metadata("The HTTP status, in words.")
    )
    status = fields.Integer(required=True)
    code = fields.String(required=True, metadata=build_field_metadata("Stable: branch on this."))
    detail = fields.String(required=True, metadata=build_field_metadata("The cause, for a person."))
    errors = fields.Dict(
        fields.String(),
        fields.List(fields.String()),
        metadata=build_field_metadata("Validation errors, by field."),
    )
    retry_after_seconds = fields.Integer(
        metadata=build_field_metadata("Also sent as `Retry-After`.")
    )
    can_return_payments = fields.Boolean(
        metadata=build_field_metadata(
            "With `account_not_empty`: whether `return_payments` would empty it."
        )
    )
    can_open_new_account = fields.Boolean(
        metadata=build_field_metadata(
            "With `pin_reset_unapproved`: whether omitting `keep_account` would work."
        )
    )
    left_minor = fields.Integer(
        metadata=build_field_metadata("With `deposit_limit_exceeded`: what is left of the cap.")
    )
    currency = fields.String(metadata=build_field_metadata("The currency of `left_minor`."))
    results = fields.List(
        fields.Dict(),
        metadata=build_field_metadata("With `batch_rejected`: the result of each transfer."),
    )
    payment_method_id = fields.String(
        metadata=build_field_metadata("With `payment_method_exists`: the one that you have.")
    )


class Operation(NamedTuple):
    access: Access
    body: type[Schema] | None
    query: type[Schema] | None
    response: type[Schema] | None
    status: int
    errors: Sequence[ErrorCode]
    idempotent: bool
    has_path_values: bool
    doc: dict[str, Any]

    def list_error_codes(self) -> list[ErrorCode]:
        return [
            *self.errors,
            *(_TOKEN_ERRORS if self.access is not Access.PUBLIC else ()),
            *(_BODY_ERRORS if self.body else ()),
            *((ErrorCode.INVALID_REQUEST,) if self.query else ()),
            *((ErrorCode.NOT_FOUND,) if self.has_path_values else ()),
            *(_IDEMPOTENCY_ERRORS if self.idempotent else ()),
            *_COMMON_ERRORS,
        ]


def build_operation_document(operation_id: str, operation: Operation) -> dict[str, Any]:
    """Build the arguments of `Blueprint.doc`. apispec resolves the schemas in them.

    flask-smorest's `arguments` and `response` decorators would parse and dump a second time.
    """
    document: dict[str, Any] = {}
    parameters: list[dict[str, Any]] = []
    if operation.query:
        query_fields = operation.query().fields
        hidden = [name for name, field in query_fields.items() if "doc_hidden" in field.metadata]
        parameters.append({"in": "query", "schema": operation.query(exclude=hidden)})
    if operation.idempotent:
        parameters.append(_KEY_HEADER)
    if parameters:
        document["parameters"] = parameters
    if operation.body:
        document["requestBody"] = {
            "required": any(field.required for field in operation.body().fields.values()),
            "content": {"application/json": {"schema": operation.body}},
        }
    success: dict[str, Any] = {"description": HTTPStatus(operation.status).phrase}
    if operation.idempotent:
        success["headers"] = {"Idempotent-Replayed": _REPLAYED_HEADER}
    if operation.response:
        success["content"] = {"application/json": {"schema": operation.response}}
    error_responses = _build_error_responses(operation.list_error_codes())
    document["responses"] = {operation.status: success, **error_responses}
    document["operationId"] = operation_id
    document["security"] = [] if operation.access is Access.PUBLIC else [{"bearer": []}]
    return deepupdate(document, operation.doc)


def _build_error_responses(codes: list[ErrorCode]) -> dict[int, Any]:
    by_status = defaultdict(list)
    for code in dict.fromkeys(codes):
        by_status[code.status].append(code)
    return {
        status: {
            "description": "\n".join(f"- `{code}`: {code.detail}" for code in codes),
            "x-error-codes": codes,
            "content": {PROBLEM_JSON: {"schema": Problem}},
        }
        for status, codes in sorted(by_status.items())
    }


class _Api(flask_smorest.Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = None

    def handle_http_exception(self, error: HTTPException) -> Response:
        return handle_http_exception(error)


def publish_openapi(app: Flask, blueprints: list[flask_smorest.Blueprint]) -> None:
    """Register the features' routes, then serve their OpenAPI document and Swagger UI."""
    app.config.update(API_TITLE="Payzer", API_VERSION=version("payzer"), OPENAPI_VERSION="3.1.0")
    api = _Api(app)
    api.register_converter(IdConverter, lambda _: {"type": "string", "examples": [EXAMPLE_ID]})
    api.spec.components.security_scheme("bearer", {"type": "http", "scheme": "bearer"})
    for blueprint in blueprints:
        api.register_blueprint(blueprint)
    app.extensions["contract"] = orjson.dumps(api.spec.to_dict(), option=orjson.OPT_NON_STR_KEYS)
    page_directory = Path(__file__).parent / "docs_page"
    swagger_ui = Path(flask_swagger_ui.__file__).parent / "dist"

    def serve_document() -> Response:
        return Response(app.extensions["contract"], content_type="application/json")

    def serve_swagger_ui(name: str = "index.html") -> Response:
        response = send_from_directory(
            swagger_ui if name.startswith("swagger-ui") else page_directory, name
        )
        response.headers["Content-Security-Policy"] = _SWAGGER_UI_CSP
        return response

    for view in (serve_document, serve_swagger_ui):
        view.access = Access.PUBLIC  # type: ignore[attr-defined]
    app.add_url_rule("/openapi.json", "openapi", serve_document)
    app.add_url_rule("/docs", "docs", serve_swagger_ui, strict_slashes=False)
    app.add_url_rule("/docs/<name>", "docs", serve_swagger_ui)
