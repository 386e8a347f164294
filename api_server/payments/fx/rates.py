"""Fetches the rate feeds and validates their readings."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

from api_server.infrastructure.currencies import get_exponents
from api_server.payments.fx import queries
from api_server.payments.fx.feeds import INTRADAY_SOURCE, Feed, InvalidFeedError, fetch_feed
from api_server.payments.fx.models import Rate
from api_server.payments.fx.settings import FxSettings
from shared.context import get_settings
from shared.logging import log


def refresh_rates() -> None:
    """Fetch the feeds and record their readings. Raises InvalidFeedError if every feed fails."""
    settings = get_settings(FxSettings)
    app_id = settings.open_exchange_rates_app_id
    endpoints = (
        (INTRADAY_SOURCE, settings.open_exchange_rates_url if app_id else "off", app_id),
        ("exchange-api", settings.exchange_api_url, ""),
        ("ecb", settings.ecb_url, ""),
    )
    feeds, errors = [], []
    for source, url, token in endpoints:
        try:
            feeds += [] if url == "off" else [fetch_feed(source, url, token)]
        except InvalidFeedError as error:
            log.warning("rate feed is unusable", reason=str(error))
            errors.append(str(error))
    if errors and not feeds:
        raise InvalidFeedError(" ".join(errors))
    queries.record_rates(select_readings(feeds), timedelta(seconds=settings.rate_refresh_seconds))


def select_readings(feeds: list[Feed]) -> list[Rate]:
    """Return each ISO currency's reading of the most recent day, validated against the other feeds.
    Within one day, an earlier item of `feeds` has priority."""
    now, last_rates = datetime.now(UTC), queries.list_current_rates()
    feeds = sorted(feeds, key=lambda feed: min(feed.as_of, now).date(), reverse=True)
    readings = []
    for currency in sorted(get_exponents().keys() - {"EUR"}):
        candidates = [feed for feed in feeds if currency in feed.per_euro]
        if usable_feeds := [feed for feed in candidates if feed.stale_at > now] or candidates[:1]:
            feed, *other_feeds = usable_feeds
            value = feed.per_euro[currency]
            other_values = [other.per_euro[currency] for other in other_feeds]
            error = find_rate_error(value, last_rates.get(currency), other_values)
            readings.append(Rate(currency, value, feed.source, feed.as_of, feed.stale_at, error))
    return readings


def find_rate_error(
    value: Decimal, last_rate: Rate | None, other_values: list[Decimal]
) -> str | None:
    """Return why `value` cannot be quoted, given `last_rate` and the other feeds' values."""
    settings = get_settings(FxSettings)
    if value <= 0:
        return "zero or not a number"
    gaps = [compute_gap_percent(value, other) for other in other_values if other > 0]
    if gaps and min(gaps) > settings.rate_disagreement_percent:
        return "disputed between the feeds"
    if last_rate and compute_gap_percent(value, last_rate.per_euro) > settings.rate_jump_percent:
        return "held after a sudden jump"
    return None


def compute_gap_percent(first: Decimal, second: Decimal) -> Decimal:
    return (max(first, second) / min(first, second) - 1) * 100
