"""The bank's own record of the operator's accounts."""

from datetime import UTC, date, datetime

from payzer.mock_providers.bank.formats import Movement
from payzer.mock_providers.rails.scheduler import register_step
from payzer.mock_providers.rails.store import Document, DocumentStore

accounts, lines = DocumentStore("bank account"), DocumentStore("bank line")


@register_step("sandbox.bank.books.book")
def book_line(currency: str, amount_minor: int, text: str) -> None:
    """An account may be overdrawn, since test funds can be withdrawn without a deposit."""
    account = accounts.get(currency) or {"balance_minor": 0, "line_count": 0}
    line_id = f"{currency}{account['line_count'] + 1}"
    line = {
        "id": line_id,
        "currency": currency,
        "before_minor": account["balance_minor"],
        "amount_minor": amount_minor,
        "text": text,
        "day": datetime.now(UTC).date().isoformat(),
    }
    lines.put(line_id, line, "undelivered")
    account["balance_minor"] += amount_minor
    account["line_count"] += 1
    accounts.put(currency, account)


def list_last_lines(currency: str, count: int) -> list[Document]:
    last = (accounts.get(currency) or {"line_count": 0})["line_count"]
    return [lines[f"{currency}{index + 1}"] for index in range(max(last - count, 0), last)]


def build_movements(booked: list[Document]) -> list[Movement]:
    return [
        Movement(line["amount_minor"], line["text"], date.fromisoformat(line["day"]), line["id"])
        for line in booked
    ]
