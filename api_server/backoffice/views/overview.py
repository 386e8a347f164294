"""The overview page. It reads stored reports and totals, never the whole ledger."""

from typing import Any

from api_server.backoffice.chart import build_chart
from api_server.backoffice.pages import ALL_ROLES, Page
from api_server.infrastructure.currencies import get_base_currency, get_exponents
from api_server.ledger.chain.queries import get_last_block
from api_server.ledger.limits.controls import list_kill_switches
from api_server.reporting import reports
from api_server.reporting.queries import list_daily_volume
from api_server.reporting.staff_queues import COUNT_MAX, count_staff_queues

CHART_DAY_COUNT = 30


overview_page = Page("overview", "/", ALL_ROLES)


@overview_page.view
def get_overview_context() -> dict[str, Any]:
    days = list_daily_volume(CHART_DAY_COUNT)
    unit = 10 ** get_exponents()[get_base_currency()]
    return {
        "days": days,
        "unit": unit,
        "chart": build_chart([int(day.base_minor) for day in days], unit),
        "positions": reports.POSITIONS.get_recent_report(),
        "floats": reports.FLOAT.get_recent_report(),
        "count_max": COUNT_MAX,
        "audit": reports.AUDIT.get_stored_report(),
        "last_block": get_last_block(),
        "queue_lengths": count_staff_queues(),
        "kill_switches": list_kill_switches(),
    }
