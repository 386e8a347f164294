"""The format-independent statement model, and the validation that both parsers share."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from api_server.web.fields import AMOUNT_MINOR_MAX

MAX_LINES = 250_000
MAX_STATEMENTS = 2_000
# Of one line's text. The formats themselves allow a few hundred characters.
MAX_TEXT_LENGTH = 20_000
MAX_DESCRIPTION_LENGTH = 200
# A line that quotes more references than this is a list, and is left to the operator.
MAX_REFERENCES = 5

_AMOUNT = re.compile(r"\+?(\d{1,20}[.,]?\d{0,6}|[.,]\d{1,6})", re.ASCII)
_REFERENCE = re.compile(rb"RF(\d\d)(\d{12})")
_SEPARATOR_BYTES = bytes(code for code in range(128) if not chr(code).isalnum())


class InvalidStatementError(Exception):
    """A file is malformed or not acceptable. The message gives the cause and the line number."""


class Line(NamedTuple):
    amount_minor: int
    booked_on: date
    value_on: date
    quoted: tuple[str, ...]
    # The bank's own id for it, if the format promises that it is unique.
    bank_id: str | None
    description: str
    # The bank's charge that the amount includes. None if the statement does not say.
    charge_minor: int | None = None
    # Consecutive lines with the same non-zero number are the details of one entry.
    batch_number: int = 0
    # If False, `booked_on` is the value date.
    has_booking_date: bool = True


@dataclass
class Statement:
    account: str
    currency: str
    opened_on: date
    opening_minor: int
    closed_on: date
    closing_minor: int
    lines: list[Line] = field(default_factory=list)
    # "camt.053" or "MT940", and the bank's id and sequence number of the statement.
    format: str = ""
    identifier: str = ""

    @property
    def is_reconstructed(self) -> bool:
        """Whether it was rebuilt from recorded lines, which are distinct from each other."""
        return not self.format


class StatementCollector:
    """Accumulates and validates the statements of one file, and enforces its size limits."""

    def __init__(self, exponents: Mapping[str, int]) -> None:
        self.statements: list[Statement] = []
        self._exponents = exponents
        self._line_count = 0

    def parse_amount(self, text: str, currency: str) -> int:
        if currency not in self._exponents:
            raise InvalidStatementError(f"{currency[:10]!r} is not a current ISO 4217 currency")
        return _parse_amount(text, currency, self._exponents[currency])

    def count_line(self) -> None:
        self._line_count += 1
        if self._line_count > MAX_LINES:
            raise InvalidStatementError(
                f"it has more than {MAX_LINES:,} lines. Export a shorter period"
            )

    def add_statement(self, statement: Statement) -> None:
        if len(self.statements) >= MAX_STATEMENTS:
            raise InvalidStatementError(f"it has more than {MAX_STATEMENTS:,} statements. Split it")
        statement.account = re.sub("[^A-Z0-9/]", "", statement.account.upper())[:70]
        if not statement.account:
            raise InvalidStatementError("a statement names no account")
        computed_minor = statement.opening_minor + sum(
            line.amount_minor for line in statement.lines
        )
        if computed_minor != statement.closing_minor:
            exponent = self._exponents[statement.currency]
            stated, summed = (
                f"{statement.currency} {Decimal(amount).scaleb(-exponent):f}"
                for amount in (statement.closing_minor, computed_minor)
            )
            raise InvalidStatementError(
                f"the statement of {statement.closed_on} closes at {stated}, "
                f"but its opening balance and lines add up to {summed}"
            )
        self.statements.append(statement)


@lru_cache(maxsize=1024)
def _parse_amount(text: str, currency: str, exponent: int) -> int:
    if not _AMOUNT.fullmatch(text):
        raise InvalidStatementError(f"{text[:30]!r} is not an amount")
    amount = Decimal(text.replace(",", ".")).scaleb(exponent)
    if amount > AMOUNT_MINOR_MAX:
        raise InvalidStatementError(f"the amount {text} is too large")
    if amount != int(amount):
        raise InvalidStatementError(f"the amount {text} has more decimals than {currency} does")
    return int(amount)


def extract_references(text: str) -> tuple[str, ...]:
    """Return the valid ISO 11649 references in `text`, ignoring case and separators."""
    if not text:
        return ()
    ascii_text = unicodedata.normalize("NFKC", text).upper().encode("ascii", "ignore")
    references = {
        (b"RF" + check_digits + body).decode()
        for check_digits, body in _REFERENCE.findall(ascii_text.translate(None, _SEPARATOR_BYTES))
        # ISO 7064 MOD 97-10, in which "RF" is 2715. It is inlined because it runs for every line.
        if int(body + b"2715" + check_digits) % 97 == 1
    }
    return tuple(sorted(references)) if len(references) <= MAX_REFERENCES else ()


def normalize_description(text: str) -> str:
    """Collapse whitespace, truncate, and remove non-printable characters."""
    normalized = " ".join(text.split())[:MAX_DESCRIPTION_LENGTH]
    return normalized if normalized.isprintable() else "".join(filter(str.isprintable, normalized))
