import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from api_server.payments.fx.feeds import InvalidFeedError, parse_feed
from tests.support.backoffice import approve_pending
from tests.support.conversion import record_feeds, request_quote
from tests.support.harness import get_outcome

ECB_TEMPLATE = """<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01"
    xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">
  <Cube><Cube time='{day}'><Cube currency='INR' rate='{rate}'/></Cube></Cube>
</gesmes:Envelope>"""


@pytest.fixture(autouse=True)
def _use_daily_rupee_rate(harness):
    """A daily reading never replaces a later intraday one."""
    harness.run_sql("UPDATE rates SET source = 'exchange-api' WHERE currency = 'INR'")


def format_date(days_ago):
    return str(datetime.now(UTC).date() - timedelta(days=days_ago))


def build_exchange_api_feed(rate, days_ago=0):
    return parse_feed(
        "exchange-api",
        f'{{"date": "{format_date(days_ago)}", "eur": {{"inr": {rate}, "doge": 9}}}}'.encode(),
    )


def build_ecb_feed(rate, days_ago=0):
    return parse_feed("ecb", ECB_TEMPLATE.format(day=format_date(days_ago), rate=rate).encode())


def get_rupee_rate(harness):
    rates = harness.create_client().get("/v1/rates", base="eur").json()["data"]
    return next(rate for rate in rates if rate["currency"] == "INR")


def test_rate_list_includes_source_and_availability(harness):
    assert (
        get_rupee_rate(harness).items()
        >= {"rate": "104.4", "source": "exchange-api", "unavailable": None}.items()
    )


def test_currency_list_has_iso_exponents_and_no_metals(harness):
    exponents = {
        currency["code"]: currency["exponent"]
        for currency in harness.create_client().get("/v1/currencies").json()["data"]
    }
    assert [exponents[code] for code in ("JPY", "HUF", "IQD")] == [0, 2, 3]
    assert "XAU" not in exponents


@pytest.mark.parametrize(
    ("feeds", "cause"),
    [
        (lambda: [build_exchange_api_feed(0)], "zero"),
        (lambda: [build_exchange_api_feed("null")], "zero"),
        (lambda: [build_exchange_api_feed("NaN")], "zero"),
        (lambda: [build_exchange_api_feed(115)], "jump"),
        (lambda: [build_exchange_api_feed(1.044e1)], "jump"),
        (lambda: [build_exchange_api_feed(108), build_ecb_feed(104.4)], "disputed"),
    ],
)
def test_invalid_rate_blocks_only_quotes_until_a_valid_reading(harness, ada, chitra, feeds, cause):
    record_feeds(harness, feeds())
    response = request_quote(ada, chitra)
    assert get_outcome(response) == "rate_unavailable"
    assert "INR" in response.json()["detail"] and cause in response.json()["detail"]
    assert get_rupee_rate(harness)["rate"] == "104.4"
    assert harness.create_user(100, "IN").pay(chitra, 100).ok
    record_feeds(harness, [build_exchange_api_feed(114), build_ecb_feed(113)])
    assert request_quote(ada, chitra).ok


def test_stale_rate_falls_back_to_ecb(harness, ada, chitra):
    harness.run_sql("DELETE FROM rates WHERE currency = 'INR'")
    record_feeds(harness, [build_exchange_api_feed(104, days_ago=3)])
    assert "stale" in request_quote(ada, chitra).json()["detail"]
    record_feeds(
        harness, [build_exchange_api_feed(104, days_ago=3), build_ecb_feed(105, days_ago=3)]
    )
    assert request_quote(ada, chitra).ok and get_rupee_rate(harness)["source"] == "ecb"


def test_older_reading_does_not_replace_newer_rate(harness):
    assert record_feeds(harness, [build_exchange_api_feed(100, days_ago=1)]) == []
    assert get_rupee_rate(harness)["rate"] == "104.4"


def test_operator_rate_clears_jump_hold_and_overrides_feeds(harness, ada, chitra):
    record_feeds(harness, [build_exchange_api_feed(232)])
    command = ("rates", "set", "inr", "200", "--per=USD")
    assert "122% from the last good rate, 90" in harness.run_cli(*command).stderr
    approve_pending(harness, harness.run_cli(*command, "--confirm").stdout)
    harness.run_job("refresh_rates")
    assert request_quote(ada, chitra).json()["mid_rate"] == "200"
    history = harness.run_sql(
        "SELECT source FROM rate_history WHERE currency = 'INR' ORDER BY id DESC LIMIT 2"
    )
    assert history == [("operator",), ("exchange-api",)]


@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("ecb", '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><a>&c;</a>'),
        ("ecb", '<!DOCTYPE a [<!ENTITY b SYSTEM "file:///nonexistent">]><a>&b;</a>'),
        ("ecb", "<html>Down for maintenance</html>"),
        ("ecb", ECB_TEMPLATE.format(day=format_date(-3), rate=1)),
        ("exchange-api", "[" * 100_000),
        ("exchange-api", " " * 2_000_000),
    ],
    ids=["entities", "external entity", "html", "future date", "nested", "huge"],
)
def test_invalid_feed_error_names_the_source(source, content):
    with pytest.raises(InvalidFeedError, match=f"^{source}: "):
        parse_feed(source, content.encode())


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.dictionaries(
        st.text(max_size=4),
        st.none() | st.floats() | st.integers() | st.text() | st.lists(st.none()),
    )
)
def test_arbitrary_feed_values_parse_as_finite_numbers(values):
    feed = parse_feed("exchange-api", json.dumps({"date": format_date(0), "eur": values}).encode())
    assert all(rate.is_finite() and abs(rate) < 10**12 for rate in feed.per_euro.values())


def test_one_dissenting_feed_of_three_does_not_dispute_the_rate(harness, ada, chitra):
    record_feeds(
        harness, [build_exchange_api_feed(104), build_ecb_feed(104.2), build_ecb_feed(109)]
    )
    assert request_quote(ada, chitra).ok
