"""One table: the opening balance, a row for each line, and the closing balance."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from datetime import datetime

from api_server.infrastructure.currencies import convert_to_major_units
from api_server.ledger.activity.models import ActivityItem
from api_server.ledger.activity.schemas import TRANSACTION_TYPES
from api_server.ledger.statements.models import Statement
from api_server.ledger.statements.service import get_counterparty, iterate_lines

CHUNK_CHARACTERS = 64 * 1024
COLUMNS = (
    *("date", "description", "counterparty", "phone", "note", "amount", "balance", "currency"),
    *("send", "send_currency", "fee", "fee_currency", "receive", "receive_currency", "rate"),
    *("transaction_id", "reference"),
)
# Where a spreadsheet would start a formula: in many locales a semicolon also starts a cell. East
# Asian spreadsheets accept the full-width signs too.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


def write_csv(statement: Statement) -> Iterator[bytes]:
    # Without a BOM, Excel does not read the file as UTF-8.
    yield codecs.BOM_UTF8
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, COLUMNS)
    writer.writeheader()
    opening, closing = statement.opening_balance_minor, statement.closing_balance_minor
    writer.writerow(_build_balance_row(statement, statement.starts_at, "Opening balance", opening))
    for line in iterate_lines(statement):
        writer.writerow(_build_line_row(statement, line))
        if buffer.tell() > CHUNK_CHARACTERS:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    closed_at = min(statement.ends_at, statement.issued_at).astimezone(statement.zone)
    writer.writerow(_build_balance_row(statement, closed_at, "Closing balance", closing))
    yield buffer.getvalue().encode()


def _build_balance_row(
    statement: Statement, timestamp: datetime, description: str, balance_minor: int
) -> dict[str, object]:
    return {
        "date": timestamp.isoformat(timespec="seconds"),
        "description": description,
        "balance": convert_to_major_units(balance_minor, statement.currency),
        "currency": statement.currency,
    }


def _build_line_row(statement: Statement, line: ActivityItem) -> dict[str, object]:
    timestamp, description = statement.get_local_time(line), TRANSACTION_TYPES[line["type"]]
    name, phone = get_counterparty(line)
    row = _build_balance_row(statement, timestamp, description, line["balance_after_minor"]) | {
        "counterparty": _escape_formulas(name),
        "phone": _escape_formulas(phone),
        "note": _escape_formulas(line["note"] or ""),
        "amount": convert_to_major_units(line["amount_minor"], statement.currency),
        "transaction_id": line["id"],
        "reference": _escape_number(line["reference"]),
    }
    if conversion := line["conversion"]:
        row["rate"] = conversion["rate"]
        for part in ("send", "fee", "receive"):
            row[part] = convert_to_major_units(**conversion[part])
            row[f"{part}_currency"] = conversion[part]["currency"]
    return row


def _escape_number(text: str) -> str:
    """A spreadsheet would read `00123456` or `12E45678` as a number."""
    return f"'{text}" if re.fullmatch(r"\d+(E\d+)?", text) else text


def _escape_formulas(text: str) -> str:
    return _FORMULA_START.sub("'", text)
