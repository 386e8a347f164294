"""Typed wrappers of the bank rail's SQL functions."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import Connection, select

from api_server.funding.rails.bank.statements import Line, Statement
from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_value
from api_server.infrastructure.database.tables import platform


def is_live_database() -> bool:
    ((mode,),) = database.fetch_all(select(platform.c.mode))
    return bool(mode != "sandbox")


def save_bank_statement(
    connection: Connection, *, header_json: str, lines_json: str, digest: bytes
) -> bool:
    """Return whether the statement has lines and was not stored before."""
    arguments = {"header": header_json, "lines": lines_json, "digest": digest}
    return bool(fetch_value("api.save_bank_statement", connection, **arguments))


def merge_bank_account(connection: Connection, *, currency: str, alias: str, account: str) -> None:
    fetch_value(
        "api.merge_bank_account", connection, currency=currency, alias=alias, account=account
    )


def lock_bank_suspense(
    connection: Connection, account: str, first_day: date, last_day: date
) -> None:
    fetch_value(
        "api.lock_bank_suspense",
        connection,
        account=account,
        first_day=first_day,
        last_day=last_day,
    )


def record_bank_lines(
    connection: Connection,
    statement: Statement,
    lines: Sequence[Line],
    *,
    is_possible_duplicate: bool,
) -> list[int]:
    """Insert `lines` for the account of `statement`, and return their ids."""
    rows = [line._asdict() | {"is_possible_duplicate": is_possible_duplicate} for line in lines]
    line_ids: list[int] = fetch_value(
        "api.record_bank_lines",
        connection,
        account=statement.account,
        currency=statement.currency,
        lines=database.encode_json(rows),
    )
    return line_ids


def revise_bank_lines(
    connection: Connection, *, confirmed_ids: list[int], superseded_ids: list[int]
) -> None:
    fetch_value(
        "api.revise_bank_lines",
        connection,
        confirmed_ids=confirmed_ids,
        superseded_ids=superseded_ids,
    )


def book_bank_lines(limit: int) -> int:
    """Book up to `limit` pending lines, and return their count."""
    return int(fetch_value("api.book_bank_lines", limit=limit))


def dismiss_duplicate_line(suspense_id: int) -> None:
    fetch_value("office.dismiss_duplicate_line", suspense_id=suspense_id)


def open_bank_batch(*, currencies: list[str], sepa_countries: list[str], limit: int) -> bool:
    """Return whether any withdrawal was waiting for a batch."""
    return bool(
        fetch_value(
            "api.open_bank_batch", currencies=currencies, sepa_countries=sepa_countries, limit=limit
        )
    )


def complete_bank_import(import_id: int, result: str) -> None:
    fetch_value("api.complete_bank_import", id=import_id, result=result)


def discard_unapproved_bank_imports() -> None:
    fetch_value("api.discard_unapproved_bank_imports")


def begin_inbox_import(file_name: str, digest: bytes) -> int | None:
    """Return the id of a new staff log entry, or None if `digest` was already imported."""
    log_id: int | None = fetch_value("api.begin_inbox_import", file_name=file_name, digest=digest)
    return log_id


def complete_inbox_import(log_id: int, result: str, *, is_rejected: bool) -> None:
    fetch_value("api.complete_inbox_import", log_id=log_id, result=result, is_rejected=is_rejected)
