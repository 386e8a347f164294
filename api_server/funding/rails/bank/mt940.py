"""Reads SWIFT MT940 statements, a line at a time."""

import calendar
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import BinaryIO

from api_server.funding.rails.bank.statements import (
    MAX_TEXT_LENGTH,
    InvalidStatementError,
    Line,
    Statement,
    StatementCollector,
    extract_references,
    normalize_description,
)

# Between the balances only these start a field, so wrapped text such as ":25:" stays text.
_INNER_TAG = re.compile(r"\s*:(6[012][FM]?|86|NS):", re.IGNORECASE)
_OUTER_TAG = re.compile(r"(?:.*\{4:)?[\s\x01\x03\ufeff]*:(\d\d[A-Z]?|NS):", re.IGNORECASE)
_BALANCE = re.compile(r"([CD])(\d{6})([A-Z]{3})?([\d,.]+)", re.ASCII)
# Value date, booking day, direction, an optional letter of the currency, amount.
_MOVEMENT = re.compile(r"(\d{6})(\d{4})? *(R?[CD])[A-Z]?\s*(\d[\d,.]*)", re.ASCII | re.IGNORECASE)
# Many banks cut the text into subfields, such as "?20" and "?21", wherever it happens to fall.
_SUBFIELD = re.compile(r"[?~<>^]\d\d")
# A German collective booking. The booking text, subfield 00, is written by the bank.
_COLLECTIVE = re.compile(r"\s*\d{3}\?00[^?]*SAMM", re.IGNORECASE)
_READ_CHARACTERS = 64 * 1024


def read_mt940(file: BinaryIO, collector: StatementCollector) -> None:
    reader = _Mt940Reader(collector)
    for number, tag, content in _read_fields(file):
        try:
            reader.handle_field(tag, content)
        except InvalidStatementError as error:
            raise InvalidStatementError(f"line {number}: {error}") from None
    if reader.statement:
        raise InvalidStatementError(
            "it ends before its closing balance (:62F:), so it is incomplete"
        )


def _read_fields(file: BinaryIO) -> Iterator[tuple[int, str, str]]:
    """Each field's line number, tag and unwrapped content. All that matters in them is ASCII."""
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace")
    start, tag, content, tags = 0, "", "", _OUTER_TAG
    try:
        for number, line in enumerate(_read_lines(text), 1):
            if match := tags.match(line):
                yield start, tag, content
                start, tag, content = number, match[1].upper(), line[match.end() :]
                if tag[:2] in ("60", "62"):
                    tags = _INNER_TAG if tag[:2] == "60" else _OUTER_TAG
            else:
                content += line
            if len(content) > MAX_TEXT_LENGTH:
                if not tag:
                    return
                raise InvalidStatementError(
                    f"line {start}: a field exceeds {MAX_TEXT_LENGTH:,} characters"
                )
        yield start, tag, content
    finally:
        text.detach()


def _read_lines(text: io.TextIOWrapper) -> Iterator[str]:
    """Lines end in a line break or, in files from German online banking, all in `@@`."""
    chunk = text.read(_READ_CHARACTERS)
    separator = "@@" if re.search(r"@@:25:", chunk) else "\n"
    pending = ""
    while chunk:
        *lines, pending = (pending + chunk).replace(separator, "\n").split("\n")
        yield from (f"{line}\n" for line in lines)
        if len(pending) > MAX_TEXT_LENGTH:
            break
        chunk = text.read(_READ_CHARACTERS)
    yield pending


class _Mt940Reader:
    def __init__(self, collector: StatementCollector) -> None:
        self.statement: Statement | None = None
        self._collector = collector
        self._account = ""
        # The current :61: field, whose text may continue in :86: fields.
        self._movement: tuple[int, date, date] | None = None
        self._text = ""
        self._identifier = ""
        self._has_booking_date = self._is_collective = False
        self._paged: Statement | None = None

    def handle_field(self, tag: str, content: str) -> None:
        if tag in ("86", "NS"):
            if self._movement and len(self._text) < MAX_TEXT_LENGTH:
                self._is_collective |= bool(_COLLECTIVE.match(content))
                self._text += " " + _SUBFIELD.sub(" ", content.replace("\n", ""))
            return
        self._end_movement()
        if tag == "25":
            self._account = content.strip().partition("\n")[0]
        elif tag[:2] in ("20", "28"):
            prefix = f"{self._identifier} " if tag[:2] == "28" else ""
            self._identifier = normalize_description(prefix + content)
        elif tag[:2] == "60":
            self._open_statement(content)
        elif tag[:2] in ("61", "62"):
            if self.statement is None:
                raise InvalidStatementError(f"there is no opening balance (:60F:) before :{tag}:")
            if tag[:2] == "61":
                self._start_movement(content.strip(), self.statement.currency)
            else:
                self._close_statement(self.statement, content, has_more_pages=tag == "62M")

    def _open_statement(self, content: str) -> None:
        if self.statement:
            raise InvalidStatementError(
                "a statement opens before the last one's closing balance (:62F:)"
            )
        day, currency, amount_minor = self._parse_balance(content, "")
        self.statement = Statement(
            self._account,
            currency,
            day,
            amount_minor,
            day,
            amount_minor,
            [],
            "MT940",
            self._identifier,
        )

    def _close_statement(self, statement: Statement, content: str, has_more_pages: bool) -> None:
        statement.closed_on, currency, statement.closing_minor = self._parse_balance(
            content, statement.currency
        )
        if currency != statement.currency:
            raise InvalidStatementError(
                f"it opens in {statement.currency} but closes in {currency}"
            )
        self._collector.add_statement(statement)
        previous_page = self._paged
        if previous_page and (
            previous_page.account,
            previous_page.currency,
            previous_page.closing_minor,
        ) == ((statement.account, currency, statement.opening_minor)):
            previous_page.lines += self._collector.statements.pop().lines
            previous_page.closed_on, previous_page.closing_minor = (
                statement.closed_on,
                statement.closing_minor,
            )
            statement = previous_page
        self.statement, self._paged = None, statement if has_more_pages else None

    def _parse_balance(self, content: str, default_currency: str) -> tuple[date, str, int]:
        text = content.strip().partition("\n")[0]
        if not (match := _BALANCE.match("".join(text.split()).upper())):
            raise InvalidStatementError(f"{text[:40]!r} is not a balance")
        currency = match[3] or default_currency
        amount_minor = self._collector.parse_amount(match[4], currency)
        return _parse_date(match[2]), currency, -amount_minor if match[1] == "D" else amount_minor

    def _start_movement(self, content: str, currency: str) -> None:
        if not (match := _MOVEMENT.match(content)):
            raise InvalidStatementError(
                f"{content[:40]!r} is not a date, a direction and an amount"
            )
        self._collector.count_line()
        amount_minor = self._collector.parse_amount(match[4], currency)
        # RC reverses a credit, and so is a debit.
        sign = 1 if match[3].upper() in ("C", "RD") else -1
        value_on = _parse_date(match[1])
        self._movement = (sign * amount_minor, _parse_booking_date(match[2], value_on), value_on)
        self._has_booking_date, self._is_collective = bool(match[2]), False
        self._text = content[match.end() :]

    def _end_movement(self) -> None:
        if self.statement and self._movement and self._movement[0]:
            text = self._text
            # A credit pays a deposit whatever its amount, so a collective one must pay none.
            is_lump_sum = self._is_collective and self._movement[0] > 0
            quoted = () if is_lump_sum else extract_references(text)
            line = Line(
                *self._movement,
                quoted,
                None,
                normalize_description(text),
                charge_minor=0 if self._is_collective else None,
                has_booking_date=self._has_booking_date,
            )
            self.statement.lines.append(line)
        self._movement = None


@lru_cache(maxsize=1024)
def _parse_date(digits: str) -> date:
    """YYMMDD. Banks that count 30 days to every month give interest a value date of 30 February."""
    year, month, day = 2000 + int(digits[:2]), int(digits[2:4]), int(digits[4:])
    year -= 100 * (year >= 2080)
    try:
        last = calendar.monthrange(year, 2)[1]
        return date(year, month, last if month == 2 and last < day <= 30 else day)
    except ValueError:
        raise InvalidStatementError(f"{digits} is not a date as YYMMDD") from None


@lru_cache(maxsize=1024)
def _parse_booking_date(digits: str | None, value_on: date) -> date:
    """Parse MMDD, in the year that puts it nearest to `value_on`."""
    candidates = []
    for year in range(value_on.year - 1, value_on.year + 2) if digits else ():
        with suppress(InvalidStatementError):
            candidates.append(_parse_date(f"{year % 100:02}{digits}"))
    return min(candidates, key=lambda day: abs(day - value_on), default=value_on)
