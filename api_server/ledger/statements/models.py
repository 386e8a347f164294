from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from api_server.ledger.activity.models import ActivityItem


@dataclass(frozen=True, slots=True)
class StatementRequest:
    format: str | None = None


@dataclass(frozen=True, slots=True)
class StatementSummary:
    """An `api.statement_summary`."""

    card_name: str
    currency: str
    after_sequence: int
    last_sequence: int
    opening_balance_minor: int
    closing_balance_minor: int


@dataclass(frozen=True, slots=True)
class Statement(StatementSummary):
    issuer_name: str
    support_contacts: list[str]
    holder_name: str
    holder_phone: str
    card_id: str
    zone: ZoneInfo
    starts_at: datetime
    ends_at: datetime
    issued_at: datetime

    @property
    def month(self) -> str:
        return f"{self.starts_at:%Y-%m}"

    @property
    def is_complete(self) -> bool:
        return self.ends_at <= self.issued_at

    def get_local_time(self, line: ActivityItem) -> datetime:
        return datetime.fromisoformat(line["created_at"]).astimezone(self.zone)


@dataclass(frozen=True, slots=True)
class LineTotals:
    """An `api.statement_totals`."""

    money_in_minor: int
    money_out_minor: int
    line_count: int


@dataclass(frozen=True, slots=True)
class SummarizedStatement(Statement):
    money_in_minor: int
    money_out_minor: int
    line_count: int


@dataclass(slots=True)
class StatementTotals:
    """Accumulates lines while they are streamed."""

    closing_balance_minor: int
    money_in_minor: int = 0
    money_out_minor: int = 0

    def add_line(self, line: ActivityItem) -> None:
        if line["amount_minor"] > 0:
            self.money_in_minor += line["amount_minor"]
        else:
            self.money_out_minor -= line["amount_minor"]
