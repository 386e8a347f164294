"""Parses an entire statement file, in either format, before anything is booked."""

import io
from collections.abc import Mapping
from typing import BinaryIO

from api_server.funding.rails.bank.camt import read_camt
from api_server.funding.rails.bank.mt940 import read_mt940
from api_server.funding.rails.bank.statements import (
    InvalidStatementError,
    Statement,
    StatementCollector,
)

MAX_FILE_BYTES = 512 * 1024 * 1024
_XML_LEADING_BYTES = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"


def read_statements(file: BinaryIO, exponents: Mapping[str, int]) -> list[Statement]:
    """Raise InvalidStatementError unless `file` has statements and each one balances."""
    if not file.seekable():
        raise InvalidStatementError("it is a pipe. Save it as a file first")
    if file.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
        raise InvalidStatementError(
            f"it is over {MAX_FILE_BYTES >> 20} MiB. Export a shorter period"
        )
    file.seek(0)
    head = file.read(1024)
    file.seek(0)
    collector = StatementCollector(exponents)
    (read_camt if head.lstrip(_XML_LEADING_BYTES).startswith(b"<") else read_mt940)(file, collector)
    if not collector.statements:
        raise InvalidStatementError(
            "it holds no statement. Give camt.053 XML or MT940 text (ASCII or UTF-8), unzipped"
        )
    return collector.statements
