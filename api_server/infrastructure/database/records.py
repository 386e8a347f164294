"""Runs SELECT statements and returns dataclass instances."""

from dataclasses import Field, fields
from typing import Any, ClassVar, Protocol

from sqlalchemy import Executable

from api_server.infrastructure import database


class Dataclass(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]


def build_record[Record: Dataclass](record_type: type[Record], source: object) -> Record:
    """Build a `record_type` from the attributes of `source` that have its fields' names."""
    return record_type(**{field.name: getattr(source, field.name) for field in fields(record_type)})


def select_records[Record: Dataclass](record_type: type[Record], query: Executable) -> list[Record]:
    return [build_record(record_type, row) for row in database.fetch_all(query)]


def select_record[Record: Dataclass](record_type: type[Record], query: Executable) -> Record | None:
    """Return the first row of `query`, or None."""
    return next(iter(select_records(record_type, query)), None)
