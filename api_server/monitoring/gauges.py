"""Gauges that are read from the database when the worker is scraped. Every worker reports the same
values, so aggregate them with `max`, not `sum`."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import get_args

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from api_server.infrastructure import database
from api_server.infrastructure.clock import clock_state
from api_server.infrastructure.outbox import queries as outbox
from api_server.infrastructure.scheduler import Job, job_runs
from api_server.ledger.chain.queries import get_last_block
from api_server.ledger.limits.controls import list_kill_switches
from api_server.ledger.tables import transactions
from api_server.monitoring.health.readiness import check_writable
from api_server.payments.fx.queries import list_current_rates
from api_server.reporting import reports
from api_server.reporting.staff_queues import count_staff_queues
from shared.errors import ApiError
from shared.events import Channel


def _build_gauge(name: str, description: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(name, description, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], float(value))
    return gauge


class DatabaseGauges(Collector):
    def __init__(self, jobs: Mapping[str, Job]) -> None:
        self._scheduled_jobs = jobs
        self._started_at = datetime.now(UTC)

    def describe(self) -> Iterable[Metric]:
        """Without this, registering would query the database."""
        return []

    def collect(self) -> Iterable[Metric]:
        try:
            gauges = [
                *_collect_outbox_gauges(),
                *_collect_report_gauges(),
                *_collect_chain_gauges(),
                *_collect_staff_gauges(),
                *_collect_clock_gauges(),
                self._build_overdue_gauge(),
            ]
        except ApiError:
            gauges = []
        up = GaugeMetricFamily("payzer_database_up", "1 if PostgreSQL responds.", int(bool(gauges)))
        description = "1 if PostgreSQL can commit a payment."
        writable = GaugeMetricFamily("payzer_database_writable", description, int(_is_writable()))
        return [up, writable, *gauges]

    def _build_overdue_gauge(self) -> Metric:
        now = datetime.now(UTC)
        success_times = {run.name: run.succeeded_at for run in database.fetch_all(select(job_runs))}
        overdue = {
            name: max(0, (now - succeeded_at).total_seconds() - job.every_seconds)
            if (succeeded_at := success_times.get(name))
            else (now - self._started_at).total_seconds()
            for name, job in self._scheduled_jobs.items()
        }
        description = "Time since a scheduled job should have succeeded."
        return _build_gauge("payzer_task_overdue_seconds", description, "task", overdue)


def _is_writable() -> bool:
    try:
        check_writable()
    except ApiError:
        return False
    return True


def _collect_clock_gauges() -> Iterator[Metric]:
    # Transaction ids are in time order.
    newest_at = select(transactions.c.created_at).order_by(transactions.c.id.desc()).limit(1)
    state = select(clock_state.c.jump_count, func.now(), newest_at.scalar_subquery())
    jump_count, database_time, newest_time = database.fetch_all(state)[0]
    yield GaugeMetricFamily("payzer_clock_jumps", "Jumps of the database's clock.", jump_count)
    yield GaugeMetricFamily(
        "payzer_clock_skew_seconds",
        "The database's clock minus this worker's.",
        (database_time - datetime.now(UTC)).total_seconds(),
    )
    yield GaugeMetricFamily(
        "payzer_ledger_ahead_seconds",
        "How far in the future the newest transaction is dated.",
        max(0, ((newest_time or database_time) - database_time).total_seconds()),
    )


def _collect_chain_gauges() -> Iterator[Metric]:
    last_block = get_last_block()
    yield GaugeMetricFamily(
        "payzer_ledger_chain_blocks", "Blocks in the ledger's hash chain.", last_block.number
    )
    yield GaugeMetricFamily(
        "payzer_ledger_unsealed_seconds",
        "Time since the moment up to which the hash chain is complete.",
        (datetime.now(UTC) - last_block.complete_before).total_seconds(),
    )


def _collect_outbox_gauges() -> Iterator[Metric]:
    backlogs = outbox.get_backlog()
    zeros = dict.fromkeys(get_args(Channel.__value__), 0)
    for name, description, field in (
        ("payzer_outbox_waiting", "Rows not yet delivered to the media server.", "waiting"),
        ("payzer_outbox_age_seconds", "Age of the oldest undelivered row.", "age"),
        ("payzer_outbox_failed", "Rows that failed permanently.", "failed"),
    ):
        values = {backlog.channel: getattr(backlog, field) for backlog in backlogs}
        yield _build_gauge(name, description, "channel", zeros | values)


def _collect_report_gauges() -> Iterator[Metric]:
    if audit := reports.AUDIT.get_stored_report():
        violation_count = sum(line.fault_count for line in audit.lines)
        for name, description, value in (
            ("payzer_audit_faults", "Violations in the last audit.", violation_count),
            ("payzer_audit_seconds", "Duration of the last audit.", audit.duration_seconds),
            (
                "payzer_audit_timestamp_seconds",
                "Start of the last audit.",
                audit.taken_at.timestamp(),
            ),
        ):
            yield GaugeMetricFamily(name, description, value)
    if positions := reports.POSITIONS.get_stored_report():
        rates = list_current_rates()
        unusable = {
            currency: not (rate := rates.get(currency)) or bool(rate.unavailable_reason)
            for currency in (line.currency for line in positions.lines)
        }
        description = "1 if a currency that customers hold cannot be quoted."
        yield _build_gauge("payzer_rate_unusable", description, "currency", unusable)
    if coverage := reports.FLOAT.get_stored_report():
        surplus = {line.currency: line.surplus_minor for line in coverage.lines}
        description = "Cash minus liabilities to customers, in minor units."
        yield _build_gauge("payzer_float_surplus_minor", description, "currency", surplus)


def _collect_staff_gauges() -> Iterator[Metric]:
    yield _build_gauge(
        "payzer_staff_queue", "Items awaiting staff review.", "queue", count_staff_queues()
    )
    yield GaugeMetricFamily(
        "payzer_switches_stopped", "Active kill switches.", len(list_kill_switches())
    )
