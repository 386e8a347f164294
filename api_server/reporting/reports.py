"""Caches the results of full-table scans, so that no page or metrics scrape waits for one."""

import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from types import SimpleNamespace

from sqlalchemy import JSON, column, select, table
from sqlalchemy.dialects.postgresql import insert

from api_server.funding.float_coverage import get_float_coverage
from api_server.infrastructure import database
from api_server.infrastructure.database.records import Dataclass, build_record
from api_server.infrastructure.database.tables import TIME
from api_server.infrastructure.settings import DatabaseSettings
from api_server.ledger.audit import run_timed_audit
from api_server.ledger.positions import list_positions
from shared.context import get_settings

# A page recomputes a report whose last run took less than this.
RECOMPUTE_SECONDS_MAX = 0.1
_reports = table(
    "reports", column("name"), column("taken_at", TIME), column("seconds"), column("body", JSON)
)


@dataclass(frozen=True, slots=True)
class Report[Line]:
    taken_at: datetime
    duration_seconds: float
    lines: list[Line]


@dataclass(frozen=True, slots=True)
class ReportCache[Line: Dataclass]:
    """`name` and the field names of `line_type` are stored data. Each item that `list_items`
    returns needs an attribute for each of those fields."""

    name: str
    line_type: type[Line]
    list_items: Callable[[], Iterable[object]]

    def get_stored_report(self) -> Report[Line] | None:
        row = database.fetch_one(select(_reports).where(_reports.c.name == self.name))
        if row is None:
            return None
        lines = [build_record(self.line_type, SimpleNamespace(line)) for line in row.body]
        return Report(row.taken_at, row.seconds, lines)

    def get_recent_report(self) -> Report[Line] | None:
        """Return the stored report, or compute one if that is missing, empty or was fast."""
        stored = self.get_stored_report()
        if stored and stored.lines and stored.duration_seconds >= RECOMPUTE_SECONDS_MAX:
            return stored
        return self._try_compute_report() or stored

    def refresh_report(self) -> Report[Line] | None:
        """Compute, store and return the report, or return None if it is being computed."""
        if report := self._try_compute_report():
            statement = insert(_reports).values(
                name=self.name,
                taken_at=report.taken_at,
                seconds=report.duration_seconds,
                body=[asdict(line) for line in report.lines],
            )
            database.fetch_all(
                statement.on_conflict_do_update(index_elements=["name"], set_=statement.excluded)
            )
        return report

    def _try_compute_report(self) -> Report[Line] | None:
        # The advisory lock has its own connection, so that `list_items` can use the whole pool.
        url = get_settings(DatabaseSettings).database_url
        with database.open_connection(url) as connection, connection.transaction():
            connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            lock_query = "SELECT pg_try_advisory_xact_lock(hashtext(%s))"
            if connection.execute(lock_query, (self.name,)).fetchone() != (True,):
                return None
            taken_at, start_time = datetime.now(UTC), time.monotonic()
            lines = [build_record(self.line_type, item) for item in self.list_items()]
            return Report(taken_at, time.monotonic() - start_time, lines)


@dataclass(frozen=True, slots=True)
class AuditLine:
    rule: str
    fault_count: int
    examples: list[str]


@dataclass(frozen=True, slots=True)
class PositionLine:
    currency: str
    customers_minor: int
    fx_minor: int
    fx_base_minor: int | None
    fees_minor: int


@dataclass(frozen=True, slots=True)
class FloatLine:
    currency: str
    cash_minor: int
    owed_minor: int
    surplus_minor: int
    coins_minor: int
    debts_minor: int


AUDIT = ReportCache("audit", AuditLine, run_timed_audit)
POSITIONS = ReportCache("positions", PositionLine, list_positions)
FLOAT = ReportCache("float", FloatLine, get_float_coverage)
