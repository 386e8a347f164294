"""Statement files that staff submit for approval, and that the worker imports once approved."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Text, cast, insert, select
from sqlalchemy.dialects.postgresql import JSON

from api_server.funding.rails.bank import importer, queries
from api_server.funding.rails.bank.history import deserialize_statement
from api_server.funding.rails.bank.operator_accounts import resolve_account
from api_server.funding.rails.bank.statements import InvalidStatementError, Statement
from api_server.funding.rails.bank.tables import bank_imports
from api_server.infrastructure import database
from shared.logging import log

LISTED_IMPORT_COUNT = 50
_import = bank_imports.c


@dataclass(frozen=True, slots=True)
class ImportSummary:
    id: int
    file_name: str
    created_at: datetime
    approved_at: datetime | None
    result: str | None


def stage_import(file_name: str, statements: Sequence[Statement], *, new_account: bool) -> int:
    """Store a file for approval and return its id. An unknown account is rejected."""
    content = [
        vars(statement) | {"lines": list(map(tuple, statement.lines))} for statement in statements
    ]
    with database.connect() as connection:
        for statement in statements:
            resolve_account(connection, statement, new_account)
        staged = insert(bank_imports).values(
            file_name=file_name,
            allows_new_account=new_account,
            statements=cast(cast(database.encode_json(content), Text), JSON),
        )
        return int(connection.execute(staged.returning(_import.id)).scalar_one())


def run_approved_imports() -> None:
    """An interrupted or concurrent run is harmless, since importing is idempotent."""
    queries.discard_unapproved_bank_imports()
    pending = select(bank_imports).where(
        _import.approved_at.is_not(None), _import.completed_at.is_(None)
    )
    while row := database.fetch_one(pending.order_by(_import.id).limit(1)):
        try:
            statements = list(map(deserialize_statement, row.statements))
            recorded = importer.record_statements(statements, new_account=row.allows_new_account)
        except (InvalidStatementError, LookupError, TypeError, ValueError) as error:
            log.warning("statement import rejected", import_id=row.id, cause=type(error))
            result = f"Rejected: {error}."
        else:
            importer.book_pending_lines()
            result = importer.format_result(recorded)
        queries.complete_bank_import(row.id, result)


def list_imports() -> list[ImportSummary]:
    columns = _import.id, _import.file_name, _import.created_at, _import.approved_at, _import.result
    query = select(*columns).order_by(_import.id.desc()).limit(LISTED_IMPORT_COUNT)
    return [ImportSummary(*row) for row in database.fetch_all(query)]
