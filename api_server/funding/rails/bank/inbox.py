"""Unattended imports: the worker reads the files that the bank's feed writes to a directory.

Write access to the directory replaces approval. The worker never modifies it, and identifies the
files that it has imported by their SHA-256 digests.
"""

import hashlib
import os
import stat
from pathlib import Path
from typing import BinaryIO, NamedTuple

from api_server.funding.rails.bank import importer, queries
from api_server.funding.rails.bank.parsing import read_statements
from api_server.funding.rails.bank.settings import BankSettings
from api_server.funding.rails.bank.statements import InvalidStatementError, normalize_description
from api_server.infrastructure.currencies import get_exponents
from shared.context import context_resource, get_settings
from shared.logging import log
from shared.settings import SettingsError

TEMPORARY_SUFFIXES = (".part", ".filepart", ".tmp")
SHARED_WRITE_BITS = stat.S_IWGRP | stat.S_IWOTH


class FileVersion(NamedTuple):
    inode: int
    size_bytes: int
    changed_at_ns: int


@context_resource
def _get_processed_versions() -> dict[Path, FileVersion]:
    """Avoids hashing each file on each run. After a restart, rejected files are retried."""
    return {}


def import_inbox() -> None:
    """Import each new or changed file in PAYZER_BANK_INBOX_DIR, if that is set."""
    if inbox_dir := get_settings(BankSettings).bank_inbox_dir:
        import_directory(Path(inbox_dir))


def import_directory(directory: Path) -> None:
    """Raise SettingsError if `directory` is writable by others than its owner."""
    directory_status = directory.stat()
    if directory_status.st_mode & SHARED_WRITE_BITS:
        raise SettingsError("PAYZER_BANK_INBOX_DIR must be writable only by its owner.")
    errors = []
    for path in sorted(directory.iterdir()):
        if not path.name.startswith(".") and not path.name.endswith(TEMPORARY_SUFFIXES):
            try:
                _import_if_changed(path, directory_status.st_uid)
            except FileNotFoundError:
                continue
            except OSError as error:
                errors.append(error)
    # An unreadable file fails the job, but does not block the files after it.
    if errors:
        raise errors[0]


def _get_version(status: os.stat_result) -> FileVersion:
    return FileVersion(status.st_ino, status.st_size, status.st_ctime_ns)


def _import_if_changed(path: Path, owner_uid: int) -> None:
    status, processed_versions = path.lstat(), _get_processed_versions()
    if not stat.S_ISREG(status.st_mode) or processed_versions.get(path) == _get_version(status):
        return
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
        if log_id := queries.begin_inbox_import(normalize_description(path.name), digest):
            try:
                result = _import_file(file, status, owner_uid)
            except InvalidStatementError as error:
                log.warning("inbox statement rejected", staff_log_id=log_id)
                queries.complete_inbox_import(log_id, f"Rejected: {error}.", is_rejected=True)
            else:
                queries.complete_inbox_import(log_id, result, is_rejected=False)
    processed_versions[path] = _get_version(status)


def _import_file(file: BinaryIO, status: os.stat_result, owner_uid: int) -> str:
    if status.st_uid != owner_uid or status.st_mode & SHARED_WRITE_BITS:
        raise InvalidStatementError("it must be writable only by the owner of the inbox directory")
    statements = read_statements(file, get_exponents())
    if _get_version(os.fstat(file.fileno())) != _get_version(status):
        raise InvalidStatementError("it changed while it was read, and will be read again")
    recorded = importer.record_statements(statements)
    importer.book_pending_lines()
    return importer.format_result(recorded)
