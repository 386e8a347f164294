"""Reads ISO 20022 camt.053 statements, of any version, as a stream: no tree is ever built."""

import codecs
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import BinaryIO, NoReturn
from xml.parsers import expat

from api_server.funding.rails.bank.camt_entries import Detail, split_entry
from api_server.funding.rails.bank.camt_paths import CHARGE_PATHS, DETAIL_PATH, OUTSIDE, find_child
from api_server.funding.rails.bank.statements import (
    MAX_TEXT_LENGTH,
    InvalidStatementError,
    Line,
    Statement,
    StatementCollector,
    extract_references,
    normalize_description,
)

CHUNK_BYTES = 64 * 1024
# The schema nests about 15 deep and has some hundreds of names, none longer than a few words.
MAX_DEPTH = 40
MAX_TAG_NAMES = 2_000
MAX_TAG_NAME_LENGTH = 100
MAX_TAG_BYTES = 256 * 1024
MAX_BALANCES = 1_000


@dataclass(slots=True)
class _Node:
    """A statement, a balance, an entry, one of an entry's transactions, or a charge."""

    values: dict[str, str] = field(default_factory=dict)
    reference_text: str = ""
    # The charges in the entry's currency that its amount includes.
    charge_minor: int | None = None


def read_camt(file: BinaryIO, collector: StatementCollector) -> None:
    # Expat itself, because the bounds below need its byte position and its table of names.
    names: dict[str, str] = {}
    parser = expat.ParserCreate(intern=names)
    reader = _CamtReader(collector)
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _reject_doctype
    parser.StartElementHandler = reader.start_element
    parser.EndElementHandler = reader.end_element
    parser.CharacterDataHandler = reader.add_text
    chunk, parsed_bytes = file.read(CHUNK_BYTES).removeprefix(codecs.BOM_UTF8).lstrip(), 0
    try:
        while chunk:
            parser.Parse(chunk)
            parsed_bytes += len(chunk)
            if parsed_bytes - parser.CurrentByteIndex > MAX_TAG_BYTES + CHUNK_BYTES:
                raise InvalidStatementError(
                    f"a tag or comment is longer than {MAX_TAG_BYTES:,} bytes"
                )
            if len(names) > MAX_TAG_NAMES or max(map(len, names), default=0) > MAX_TAG_NAME_LENGTH:
                raise InvalidStatementError("its tags are not those of camt.053")
            chunk = file.read(CHUNK_BYTES)
        parser.Parse(b"", True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InvalidStatementError(f"it is not well-formed XML ({error})") from None
    except InvalidStatementError as error:
        raise InvalidStatementError(f"line {parser.CurrentLineNumber}: {error}") from None


def _reject_doctype(*_: object) -> NoReturn:
    raise InvalidStatementError(
        "it has a DOCTYPE, which is not allowed because of entity expansion"
    )


class _CamtReader:
    def __init__(self, collector: StatementCollector) -> None:
        self._collector = collector
        self._open_elements = [OUTSIDE]
        self._nodes: list[_Node] = []
        self._text = ""
        self._currency = ""
        self._balances: list[dict[str, str]] = []
        self._details: list[Detail] = []
        self._lines: list[Line] = []
        self._currencies: set[str] = set()

    def start_element(self, name: str, attributes: dict[str, str]) -> None:
        open_elements = self._open_elements
        if len(open_elements) > MAX_DEPTH:
            raise InvalidStatementError(f"its elements nest more than {MAX_DEPTH} deep")
        parent = open_elements[-1]
        element = parent.children.get(name) or find_child(parent, name)
        open_elements.append(element)
        self._text = ""
        if element.is_node:
            self._nodes.append(_Node())
        elif element.currency_field_name:
            self._currency = attributes.get("Ccy", "").strip().upper()

    def add_text(self, text: str) -> None:
        self._text += text
        if len(self._text) > MAX_TEXT_LENGTH:
            raise InvalidStatementError(f"a text is longer than {MAX_TEXT_LENGTH:,} characters")

    def end_element(self, _name: str) -> None:
        element, text, self._text = self._open_elements.pop(), self._text, ""
        if element.field_name:
            values = self._nodes[-1].values
            if (text := text.strip()) and element.field_name not in values:
                values[element.field_name] = text
                if element.currency_field_name:
                    values[element.currency_field_name] = self._currency
        elif element.is_node:
            self._end_node(element.path)
        elif element.is_reference:
            node, text = self._nodes[-1], text.strip()
            if len(node.reference_text) < MAX_TEXT_LENGTH and text != "NOTPROVIDED":
                node.reference_text += f" {text}"

    def _end_node(self, path: str | None) -> None:
        if path == DETAIL_PATH:
            self._end_detail(self._nodes.pop(), self._nodes[-1].values)
        elif path in CHARGE_PATHS:
            self._end_charge(self._nodes.pop(), self._nodes[-1])
        elif path == "Ntry":
            self._end_entry(self._nodes.pop())
        elif path == "Bal":
            self._balances.append(self._nodes.pop().values)
            if len(self._balances) > MAX_BALANCES:
                raise InvalidStatementError(f"a statement has more than {MAX_BALANCES:,} balances")
        elif path == "":
            self._end_statement(self._nodes.pop().values)

    def _end_detail(self, detail: _Node, entry: dict[str, str]) -> None:
        if self._details:
            self._collector.count_line()
        values = {"direction": entry.get("direction", "")} | detail.values
        currency = entry.get("currency", "")
        is_booked_amount = values.get("currency") == currency
        if not is_booked_amount and values.get("instructed_currency") == currency:
            values |= {"amount": values["instructed_amount"], "currency": currency}
        party = values.get(values["direction"].upper(), "")
        self._details.append(
            Detail(
                self._parse_signed_amount(values) if values.get("currency") == currency else None,
                detail.charge_minor or 0,
                extract_references(detail.reference_text),
                normalize_description(party + detail.reference_text),
            )
        )

    def _end_charge(self, charge: _Node, parent: _Node) -> None:
        """The total is used only if there is no single amount and no record."""
        values, charge_minor = charge.values, charge.charge_minor or 0
        prefix = "" if "amount" in values or charge.charge_minor is not None else "total_"
        currency, entry_currency = (
            values.get(f"{prefix}currency", ""),
            self._nodes[1].values.get("currency"),
        )
        is_included = values.get("is_included", "true").lower() not in ("false", "0")
        if is_included and currency == entry_currency and values.get("direction") != "CRDT":
            charge_minor = self._collector.parse_amount(values[f"{prefix}amount"], currency)
        parent.charge_minor = (parent.charge_minor or 0) + charge_minor

    def _end_entry(self, entry: _Node) -> None:
        self._collector.count_line()
        values, details, self._details = entry.values, self._details, []
        if values.get("status", "BOOK").upper() != "BOOK":
            return
        amount_minor = self._parse_signed_amount(values)
        self._currencies.add(values["currency"])
        booked_on = _parse_date(values.get("date") or values.get("value_date"))
        dates = (
            booked_on,
            _parse_date(values["value_date"]) if "value_date" in values else booked_on,
        )
        bank_id = values.get("bank_id", "")[:70]
        line = Line(
            amount_minor,
            *dates,
            extract_references(entry.reference_text),
            None if bank_id.upper() in ("", "NONREF", "NOTPROVIDED") else bank_id,
            normalize_description(entry.reference_text),
            charge_minor=entry.charge_minor or None,
            batch_number=len(self._lines) + 1,
            has_booking_date="date" in values,
        )
        is_batch = values.get("transaction_count", "").lstrip("0") not in ("", "1")
        self._lines += split_entry(line, details, is_batch=is_batch)

    def _end_statement(self, header: dict[str, str]) -> None:
        opening = self._find_balance("opening", ("OPBD", "PRCD", "ITBD"), self._balances)
        others = [balance for balance in reversed(self._balances) if balance is not opening]
        closing = self._find_balance("closing", ("CLBD", "ITBD"), others)
        boundaries = [
            (_parse_date(balance.get("date")), self._parse_signed_amount(balance))
            for balance in (opening, closing)
        ]
        currencies = sorted(self._currencies | {opening["currency"], closing["currency"]})
        if len(currencies) > 1:
            raise InvalidStatementError(f"one statement mixes {' and '.join(currencies)}")
        identifier = normalize_description(
            f"{header.get('id', '')} {header.get('sequence_number', '')}"
        )
        account = header.get("account", ""), currencies[0]
        self._collector.add_statement(
            Statement(*account, *boundaries[0], *boundaries[1], self._lines, "camt.053", identifier)
        )
        self._balances, self._lines, self._currencies = [], [], set()

    @staticmethod
    def _find_balance(
        purpose: str, types: tuple[str, ...], balances: list[dict[str, str]]
    ) -> dict[str, str]:
        for balance_type in types:
            for balance in balances:
                if balance.get("type", "").upper() == balance_type:
                    return balance
        raise InvalidStatementError(f"a statement has no {purpose} balance ({types[0]})")

    def _parse_signed_amount(self, values: dict[str, str]) -> int:
        direction = values.get("direction", "").upper()
        if "amount" not in values or direction not in ("CRDT", "DBIT"):
            raise InvalidStatementError(
                "an entry or balance lacks its Amt, or a CdtDbtInd of CRDT or DBIT"
            )
        amount_minor = self._collector.parse_amount(values["amount"], values["currency"])
        return amount_minor if direction == "CRDT" else -amount_minor


@lru_cache(maxsize=1024)
def _parse_date(text: str | None) -> date:
    """Parse the date in the bank's time zone, ignoring any time or offset."""
    try:
        return date.fromisoformat((text or "")[:10])
    except ValueError:
        raise InvalidStatementError(f"{(text or '')[:30]!r} is not a date as YYYY-MM-DD") from None
