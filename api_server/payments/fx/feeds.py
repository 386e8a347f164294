"""Fetches and parses the rate feeds. Numbers are parsed as Decimal, never as float."""

import json
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Context, Decimal
from typing import NamedTuple

import requests
from defusedxml import ElementTree

from shared.context import context_resource
from shared.providers import Breaker

FEED_BYTES_MAX = 1024 * 1024
TIMEOUT_SECONDS = 10
_ECB_CUBE = "{http://www.ecb.int/vocabulary/2002-08-01/eurofxref}Cube"
INTRADAY_SOURCE = "open-exchange-rates"
# The intraday feed prices against USD. Rounding USD per EUR once keeps every USD cross rate exact.
_EURO_RATE_CONTEXT = Context(prec=10)


class InvalidFeedError(Exception):
    """The message names the feed and the cause."""


class Feed(NamedTuple):
    source: str
    as_of: datetime
    stale_at: datetime
    per_euro: dict[str, Decimal]


# The publication time, and units per euro by currency code.
type Publication = tuple[datetime, dict[str, object]]


def _parse_fixing_time(day: str, hour: int) -> datetime:
    return datetime.combine(date.fromisoformat(day.strip()), time(hour, tzinfo=UTC))


def _parse_open_exchange_rates(content: bytes) -> Publication:
    document = json.loads(content, parse_float=Decimal)
    per_base = {code: _parse_rate(rate) for code, rate in document["rates"].items()}
    if per_base["EUR"] <= 0:
        raise ValueError("the EUR rate is not a positive number")
    base_per_euro = _EURO_RATE_CONTEXT.divide(1, per_base["EUR"])
    as_of = datetime.fromtimestamp(document["timestamp"], UTC)
    return as_of, {code: rate * base_per_euro for code, rate in per_base.items()}


def _parse_exchange_api(content: bytes) -> Publication:
    document = json.loads(content, parse_float=Decimal)
    return _parse_fixing_time(document["date"], hour=0), document["eur"]


def _parse_ecb(content: bytes) -> Publication:
    days = ElementTree.fromstring(content).findall(f".//{_ECB_CUBE}[@time]")
    newest_day = max(days, key=lambda day: day.attrib["time"])
    as_of = _parse_fixing_time(newest_day.attrib["time"], hour=15)
    return as_of, {cube.attrib["currency"]: cube.attrib["rate"] for cube in newest_day}


class FeedFormat(NamedTuple):
    parse: Callable[[bytes], Publication]
    lifetime: timedelta
    # How far ahead of this host's clock the publication time may be.
    clock_tolerance: timedelta = timedelta(days=1)


FEED_FORMATS = {
    INTRADAY_SOURCE: FeedFormat(
        _parse_open_exchange_rates, timedelta(days=3), timedelta(minutes=5)
    ),
    "exchange-api": FeedFormat(_parse_exchange_api, timedelta(days=3)),
    # It publishes on working days only, and Easter's gap is five days.
    "ecb": FeedFormat(_parse_ecb, timedelta(days=5, hours=2)),
}


@context_resource
def _get_breaker(source: str) -> Breaker:
    return Breaker(source)


def parse_feed(source: str, content: bytes) -> Feed:
    feed_format = FEED_FORMATS[source]
    if len(content) > FEED_BYTES_MAX:
        raise InvalidFeedError(f"{source}: the file is larger than {FEED_BYTES_MAX} bytes.")
    try:
        as_of, rates = feed_format.parse(content)
        per_euro = {code.strip().upper(): _parse_rate(rate) for code, rate in rates.items()}
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        SyntaxError,
        RecursionError,
        OverflowError,
        OSError,
    ) as error:
        raise InvalidFeedError(
            f"{source}: not that feed's format ({type(error).__name__}: {error})."
        ) from None
    if as_of > datetime.now(UTC) + feed_format.clock_tolerance:
        raise InvalidFeedError(f"{source}: it is dated {as_of:%Y-%m-%d %H:%M} UTC, in the future.")
    return Feed(source, as_of, as_of + feed_format.lifetime, per_euro)


def _parse_rate(rate: object) -> Decimal:
    """Return 0 for an invalid `rate`, which stops quotes for that currency only."""
    try:
        number = Decimal(str(rate))
    except ArithmeticError:
        return Decimal(0)
    return number if number.is_finite() and abs(number.adjusted()) < 12 else Decimal(0)


def fetch_feed(source: str, url: str, token: str = "") -> Feed:
    """`token` is sent in a header, never in the URL, which proxies log."""
    headers = {"Authorization": f"Token {token}"} if token else {}
    try:
        with (
            _get_breaker(source).guard_call(),
            requests.get(url, headers=headers, timeout=TIMEOUT_SECONDS, stream=True) as response,
        ):
            response.raise_for_status()
            return parse_feed(source, response.raw.read(FEED_BYTES_MAX + 1, decode_content=True))
    except InvalidFeedError:
        raise
    except requests.HTTPError:
        raise InvalidFeedError(
            f"{source}: could not be fetched (HTTP {response.status_code})."
        ) from None
    except Exception as error:
        raise InvalidFeedError(
            f"{source}: could not be fetched ({type(error).__name__})."
        ) from None
