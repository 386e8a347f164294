import json
import time
from decimal import Decimal

import pytest

from api_server.payments.fx.feeds import INTRADAY_SOURCE, InvalidFeedError, fetch_feed, parse_feed
from api_server.payments.fx.settings import FxSettings
from shared.context import get_settings
from tests.support.conversion import get_margin_bps, move_rate, request_quote
from tests.support.harness import get_outcome


def get_rupee_source(harness):
    return harness.run_sql("SELECT source FROM rates WHERE currency = 'INR'")[0].source


def configure_feed(harness, **options):
    harness.sandbox.request_json("POST", "/rates/intraday", options)


def parse_document(**members):
    document = {"timestamp": int(time.time()), "base": "USD", "rates": {"EUR": 0.861234}} | members
    return parse_feed(INTRADAY_SOURCE, json.dumps(document).encode())


def test_rate_move_applies_to_next_quote(harness, ada, chitra):
    move_rate(harness, "INR", 3)
    assert request_quote(ada, chitra).json()["mid_rate"] == "92.7"


def test_failing_feed_does_not_replace_its_rate_with_an_older_daily_one(harness):
    configure_feed(harness, status=429)
    harness.run_job("refresh_rates")
    assert get_rupee_source(harness) == INTRADAY_SOURCE


def test_day_old_intraday_feed_falls_back_to_daily_with_wider_margin(harness, ada, chitra):
    harness.run_sql("UPDATE rates SET as_of = as_of - interval '1 day' WHERE currency <> 'EUR'")
    configure_feed(harness, delay_seconds=86_400)
    harness.run_job("refresh_rates")
    assert get_rupee_source(harness) == "exchange-api"
    assert get_margin_bps(request_quote(ada, chitra)) == 245


def test_wrong_app_id_is_reported_without_its_value():
    url = get_settings(FxSettings).open_exchange_rates_url
    with pytest.raises(
        InvalidFeedError, match=r"^open-exchange-rates: could not be fetched \(HTTP 401\)\.$"
    ):
        fetch_feed(INTRADAY_SOURCE, url, "wrong-app-id")


def test_dollar_cross_rates_survive_rebasing_to_the_euro_exactly():
    per_euro = parse_document(rates={"EUR": 0.861234, "USD": 1, "INR": 90.123457}).per_euro
    assert per_euro["INR"] / per_euro["USD"] == Decimal("90.123457")


@pytest.mark.parametrize(
    "members",
    [
        {"rates": {"USD": 1}},
        {"rates": {"EUR": 0}},
        {"rates": []},
        {"timestamp": "noon"},
        {"timestamp": 10**30},
        {"timestamp": 4_102_444_800},
    ],
)
def test_malformed_document_is_rejected(members):
    with pytest.raises(InvalidFeedError, match=r"^open-exchange-rates: "):
        parse_document(**members)


@pytest.mark.parametrize(
    "move", [{"currency": "EUR", "percent": 1}, {"currency": "INR", "percent": -100}, {}]
)
def test_invalid_move_is_rejected(harness, move):
    assert get_outcome(harness.sandbox.request("POST", "/rates/move", move)) == "invalid_request"
