"""The mock providers' records, in SQLite, so that they survive a restart.

The sandbox runs on gevent and SQLite never yields, so a block that makes no other call is atomic.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from payzer.mock_providers.settings import SandboxSettings
from shared.context import context_resource, get_settings

type Document = dict[str, Any]
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS documents (shelf, id, owner, body, UNIQUE (shelf, id));
CREATE INDEX IF NOT EXISTS documents_by_owner ON documents (shelf, owner);
CREATE INDEX IF NOT EXISTS documents_in_order ON documents (shelf);
CREATE TABLE IF NOT EXISTS agenda (due, step, arguments);
CREATE INDEX IF NOT EXISTS agenda_by_time ON agenda (due);
"""


@context_resource
def get_connection() -> sqlite3.Connection:
    directory = Path(get_settings(SandboxSettings).sandbox_dir)
    directory.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(
        directory / "rails.sqlite", autocommit=True, check_same_thread=False
    )
    connection.executescript(_SCHEMA)
    return connection


@contextmanager
def begin_transaction() -> Iterator[None]:
    """Make the block's writes atomic. It must not yield to another greenlet."""
    get_connection().execute("SAVEPOINT atomic_block")
    try:
        yield
    except BaseException:
        get_connection().execute("ROLLBACK TO atomic_block")
        raise
    finally:
        get_connection().execute("RELEASE atomic_block")


class DocumentStore:
    """Documents of one kind, by id. Each may have an owner to list it under."""

    def __init__(self, name: str) -> None:
        self._name = name

    def put(self, key: str, document: Document, owner: str | None = None) -> Document:
        get_connection().execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET body = excluded.body, owner = coalesce(excluded.owner, owner)",
            (self._name, key, owner, orjson.dumps(document)),
        )
        return document

    def get(self, key: str) -> Document | None:
        return next(iter(self._select_documents("AND id = ?", key)), None)

    def __getitem__(self, key: str) -> Document:
        (document,) = self._select_documents("AND id = ?", key)
        return document

    def list_by_owner(self, owner: str) -> list[Document]:
        return self._select_documents("AND owner = ? ORDER BY rowid", owner)

    def list_newest(self, skip: int, count: int) -> list[Document]:
        return self._select_documents("ORDER BY rowid DESC LIMIT ? OFFSET ?", count, skip)

    def remove(self, key: str) -> None:
        get_connection().execute(
            "DELETE FROM documents WHERE shelf = ? AND id = ?", (self._name, key)
        )

    def _select_documents(self, clause: str, *values: object) -> list[Document]:
        query = f"SELECT body FROM documents WHERE shelf = ? {clause}"  # noqa: S608 - our own
        return [
            orjson.loads(body) for (body,) in get_connection().execute(query, (self._name, *values))
        ]
