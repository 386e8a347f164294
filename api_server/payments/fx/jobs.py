from datetime import timedelta

from api_server.infrastructure.scheduler import JobSet
from api_server.payments.fx import queries, rates
from api_server.payments.fx.settings import FxSettings
from shared.context import get_settings

jobs = JobSet()

# Until then, paying an expired quote returns `quote_expired` rather than `quote_not_found`.
EXPIRED_QUOTE_RETENTION = timedelta(hours=1)


@jobs.add("refresh_rates", every_seconds=lambda: get_settings(FxSettings).rate_refresh_seconds)
def refresh_rates() -> None:
    rates.refresh_rates()


@jobs.add("prune_quotes", every_seconds=600)
def prune_quotes() -> None:
    """Delete expired quotes. A paid quote's terms are copied to its transaction."""
    queries.delete_expired_quotes(EXPIRED_QUOTE_RETENTION)


@jobs.add("prune_conversion_usage", every_seconds=86_400)
def prune_conversion_usage() -> None:
    queries.prune_conversion_usage()
