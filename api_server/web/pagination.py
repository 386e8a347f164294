"""Cursor pagination. A cursor also stores its page's filters."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import orjson
from flask import request
from marshmallow import Schema, ValidationError, fields, pre_load, validate

from api_server.infrastructure.database import FunctionResult
from api_server.web.fields import build_field_metadata

PAGE_LENGTH_MAX = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class PageRequest:
    """The base of a list's request model. `before` is the position that the cursor holds."""

    limit: int
    before: int | None = None


class Positioned(Protocol):
    @property
    def position(self) -> int: ...


@dataclass(frozen=True, slots=True)
class Page[Record]:
    data: Sequence[Record]
    next_cursor: str | None


def build_record_page[Record: Positioned](records: Sequence[Record], limit: int) -> Page[Record]:
    """Build a page from up to `limit` + 1 `records`. The extra one shows that more follow."""
    last_position = records[limit - 1].position if len(records) > limit else None
    return Page(records[:limit], build_next_cursor(last_position))


class PageQuery(Schema):
    """Subclasses add filters. Loading gives `limit`, the filters, and the position `before`."""

    limit = fields.Integer(
        load_default=20,
        validate=validate.Range(1, PAGE_LENGTH_MAX),
        metadata=build_field_metadata("Page size."),
    )
    cursor = fields.String(
        metadata=build_field_metadata(
            "The last page's `next_cursor`. It remembers that page's filters."
        )
    )
    before = fields.Integer(validate=validate.Range(1, 2**62), metadata={"doc_hidden": True})

    @pre_load
    def _unpack_cursor(self, query: dict[str, str], **_: Any) -> dict[str, str]:
        return _expand_cursor(query)


def _expand_cursor(query: dict[str, str]) -> dict[str, str]:
    query = dict(query)
    if not (cursor := query.pop("cursor", None)):
        return query
    try:
        stored = orjson.loads(base64.urlsafe_b64decode(cursor + "=="))
        changed = query.items() - stored.items()
    except ValueError, AttributeError, TypeError:
        raise ValidationError("Not a cursor that this list gave out.", "cursor") from None
    if any(name != "limit" for name, _ in changed):
        raise ValidationError("It belongs to a list with other filters.", "cursor")
    return {**stored, **query}


def build_next_cursor(position: object) -> str | None:
    """Build the cursor for the rows before `position`, under this request's filters."""
    if position is None:
        return None
    filters = _expand_cursor(request.args.to_dict()) if request.query_string else {}
    state = filters | {"before": str(position)}
    return base64.urlsafe_b64encode(orjson.dumps(state)).rstrip(b"=").decode()


def build_page(result: FunctionResult) -> FunctionResult:
    """Wrap the array that SQL returned as a page."""
    cursor = build_next_cursor(result.next_position)
    body = f'{{"data":{result.body},"next_cursor":{f'"{cursor}"' if cursor else "null"}}}'
    return FunctionResult(None, body, False, None)


@cache
def build_list_schema(item: type[Schema]) -> type[Schema]:
    """Build the schema of a page of `item`."""
    members: dict[str, fields.Field[Any]] = {
        "data": fields.List(fields.Nested(item), required=True),
        "next_cursor": fields.String(
            required=True, allow_none=True, metadata=build_field_metadata("Null on the last page.")
        ),
    }
    return type(f"{item.__name__}List", (Schema,), members)
