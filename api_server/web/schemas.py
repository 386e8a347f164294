"""The base class of request schemas."""

from collections.abc import Callable
from typing import Any, ClassVar

from marshmallow import Schema


class RequestSchema(Schema):
    # The frozen dataclass that the view receives. Its fields are the schema's attribute names.
    # This is not a `post_load` hook, because the idempotency fingerprint needs the loaded fields.
    model: ClassVar[Callable[..., Any]]
