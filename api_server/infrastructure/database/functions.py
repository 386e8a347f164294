"""Typed calls of SQL functions, for the wrappers in each feature's `queries.py`.

`function` is schema-qualified, and the keyword `user_id=` fills the parameter `p_user_id`. A call
commits by itself unless `connection` is given. `core.raise_error` becomes an `ApiError`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, TextClause, bindparam, text
from sqlalchemy.types import UserDefinedType

from api_server.infrastructure import database


class _Untyped(UserDefinedType[Any]):
    """Sends a value with no cast, so that PostgreSQL reads it as its parameter's own type."""

    cache_ok = True


@cache
def _build_statement(function: str, names: tuple[str, ...]) -> TextClause:
    arguments = ", ".join(f"p_{name} => :{name}" for name in names)
    statement = text(f"SELECT * FROM {function}({arguments})")  # noqa: S608 - constant names
    return statement.bindparams(*(bindparam(name, type_=_Untyped()) for name in names))


def _execute_function(
    function: str, connection: Connection | None, arguments: dict[str, Any]
) -> Sequence[Row[*tuple[Any, ...]]]:
    statement = _build_statement(function, tuple(arguments)).bindparams(**arguments)
    return connection.execute(statement).all() if connection else database.fetch_all(statement)


def fetch_records[Record](
    record_type: Callable[..., Record],
    function: str,
    connection: Connection | None = None,
    /,
    **arguments: Any,
) -> list[Record]:
    """Return each row as a `record_type`, whose fields must be exactly the function's columns."""
    return [
        record_type(**row._asdict()) for row in _execute_function(function, connection, arguments)
    ]


def fetch_record[Record](
    record_type: Callable[..., Record],
    function: str,
    connection: Connection | None = None,
    /,
    **arguments: Any,
) -> Record:
    """Return the function's only row as a `record_type`."""
    (record,) = fetch_records(record_type, function, connection, **arguments)
    return record


def fetch_value(function: str, connection: Connection | None = None, /, **arguments: Any) -> Any:
    """Return the result of a scalar or void function."""
    ((value,),) = _execute_function(function, connection, arguments)
    return value


def fetch_result(
    function: str, connection: Connection | None = None, /, **arguments: Any
) -> database.FunctionResult:
    """Call a function that returns an `api.result`, and raise its error if it has one."""
    (row,) = _execute_function(function, connection, arguments)
    return database.FunctionResult(*row).raise_for_error()
