from datetime import timedelta

from api_server.infrastructure.outbox import queries as outbox
from api_server.infrastructure.scheduler import JobSet
from api_server.ledger.settings import AuditSettings
from api_server.monitoring.settings import MonitoringSettings
from api_server.reporting import queries, reports
from shared.context import get_settings
from shared.logging import log

jobs = JobSet()


@jobs.add("audit_books", every_seconds=lambda: get_settings(AuditSettings).audit_minutes * 60)
def audit_ledger() -> None:
    report = reports.AUDIT.refresh_report()
    for finding in report.lines if report else []:
        if finding.fault_count:
            log.error("ledger audit failed", rule=finding.rule, violation_count=finding.fault_count)


@jobs.add("report_positions", every_seconds=300)
def refresh_position_reports() -> None:
    reports.POSITIONS.refresh_report()
    reports.FLOAT.refresh_report()


@jobs.add("count_volume", every_seconds=60)
def count_volume() -> None:
    queries.count_volume()


@jobs.add("prune_failed_outbox_rows", every_seconds=3600)
def prune_failed_outbox_rows() -> None:
    outbox.prune_failed_rows(timedelta(days=get_settings(MonitoringSettings).failed_outbox_days))
