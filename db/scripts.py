"""Runs directories of SQL files."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click
from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError


class ScriptError(SystemExit):
    """Ends the migration, which rolls back, with the file's name and PostgreSQL's message."""


def list_sql_files(directory: Path) -> list[Path]:
    """Return the files in load order: the manifest's if there is one, or else by name."""
    present = sorted(directory.rglob("*.sql"))
    if not (manifest := directory / "manifest.txt").exists():
        return present
    lines = manifest.read_text(encoding="utf-8").splitlines()
    listed = [directory / line for line in lines if line and not line.startswith("#")]
    if differences := sorted(path.name for path in set(listed) ^ set(present)):
        raise ScriptError(f"manifest.txt does not match its directory: {', '.join(differences)}.")
    return listed


def run_directory(connection: Connection, directory: Path) -> None:
    _run_files(connection, list_sql_files(directory))


def run_revision(connection: Connection, directory: Path) -> None:
    """Run a revision's files. If there is a ledger to convert, show a progress bar on stderr."""
    query = text("SELECT EXISTS (SELECT FROM transactions)")
    with click.progressbar(
        list_sql_files(directory),
        label=f"Upgrading to revision {directory.name}",
        hidden=not connection.scalar(query),
        show_eta=False,
        show_pos=True,
        item_show_func=lambda path: path and path.stem.partition("_")[2].replace("_", " "),
        file=sys.stderr,
    ) as paths:
        _run_files(connection, paths)


def _run_files(connection: Connection, paths: Iterable[Path]) -> None:
    for path in paths:
        script = path.read_text(encoding="utf-8")
        try:
            connection.exec_driver_sql(script, execution_options={"no_parameters": True})
        except DBAPIError as error:
            raise ScriptError(f"Nothing was changed. {path.name}: {error.orig}") from None
