"""Converts a statement to the text of its PDF."""

from collections.abc import Iterator

from api_server.infrastructure.currencies import convert_to_major_units, format_amount
from api_server.infrastructure.outbox.sms import format_reference
from api_server.ledger.activity.models import ActivityItem
from api_server.ledger.activity.schemas import TRANSACTION_TYPES
from api_server.ledger.statements.models import Statement, StatementTotals
from api_server.ledger.statements.pdf.font_files import list_font_files
from api_server.ledger.statements.pdf.models import (
    BODY,
    BOLD,
    CAPTION,
    NOTE,
    PageTemplate,
    TableRow,
    TextStyle,
)
from api_server.ledger.statements.pdf.streaming import stream_pdf
from api_server.ledger.statements.service import get_counterparty, iterate_lines
from api_server.ledger.statements.settings import StatementSettings
from shared.context import get_settings


def write_pdf(statement: Statement) -> Iterator[bytes]:
    """Raises `dependency_down`, before the response starts, if a required font is missing."""
    return stream_pdf(_build_template(statement), _iterate_rows(statement))


def _build_template(statement: Statement) -> PageTemplate:
    settings = get_settings(StatementSettings)
    issued_at = f"{statement.issued_at.astimezone(statement.zone):%Y-%m-%d %H:%M}"
    return PageTemplate(
        title=f"Statement for {statement.starts_at:%B %Y}",
        summary={
            "Issuer": statement.issuer_name,
            **({"Support": support} if (support := ", ".join(statement.support_contacts)) else {}),
            "Holder": statement.holder_name,
            "Phone": statement.holder_phone,
            "Card": statement.card_name,
            "Time zone": statement.zone.key,
            "Issued": issued_at
            if statement.is_complete
            else f"{issued_at}, before the month's end",
            "Opening balance": format_amount(statement.opening_balance_minor, statement.currency),
            "Closing balance": format_amount(statement.closing_balance_minor, statement.currency),
        },
        currency=statement.currency,
        footer=f"{statement.holder_phone}, card {statement.card_id}, {statement.month}",
        font_files=[*list_font_files(settings.font_directories), *settings.statement_fonts],
    )


def _iterate_rows(statement: Statement) -> Iterator[TableRow]:
    def format_cell(amount_minor: int) -> str:
        return f"{convert_to_major_units(amount_minor, statement.currency):,f}"

    def build_balance_row(label: str, balance_minor: int) -> TableRow:
        return TableRow([(label, BOLD)], balance=format_cell(balance_minor), style=BOLD)

    totals = StatementTotals(statement.closing_balance_minor)
    yield build_balance_row("Opening balance", statement.opening_balance_minor)
    for line in iterate_lines(statement):
        totals.add_line(line)
        yield TableRow(
            _build_details(line),
            date=f"{statement.get_local_time(line):%Y-%m-%d %H:%M}",
            amount=format_cell(line["amount_minor"]),
            balance=format_cell(line["balance_after_minor"]),
        )
    yield TableRow([("Total in", BODY)], amount=format_cell(totals.money_in_minor))
    yield TableRow([("Total out", BODY)], amount=format_cell(-totals.money_out_minor))
    yield build_balance_row("Closing balance", totals.closing_balance_minor)


def _build_details(line: ActivityItem) -> list[tuple[str, TextStyle]]:
    """A user's text gets its own paragraph, so that its direction cannot reorder other text."""
    type_label, (name, phone) = TRANSACTION_TYPES[line["type"]], get_counterparty(line)
    party = f", {'from' if line['amount_minor'] > 0 else 'to'} {phone}" if phone else ""
    reference = format_reference(dict(line))
    details = [
        (name or type_label, BODY),
        (f"{type_label}{party}. {reference}" if name else reference, CAPTION),
    ]
    if conversion := line["conversion"]:
        send, fee, receive = (
            format_amount(**money)
            for money in (conversion["send"], conversion["fee"], conversion["receive"])
        )
        details.append((f"Sent {send}, including a fee of {fee}.", CAPTION))
        details.append((f"Received {receive}, at a rate of {conversion['rate']}.", CAPTION))
    if line["note"]:
        details.append((line["note"], NOTE))
    return details
