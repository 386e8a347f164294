import pytest

from shared.errors import ApiError
from tests.support.backoffice import apply_proposal
from tests.support.conversion import get_margin_bps, move_rate, request_quote
from tests.support.harness import get_outcome


def set_rate(harness, currency, rate, per, hours=24):
    apply_proposal(harness, "set_rate", currency=currency, rate=rate, per=per, hours=hours)


def get_listed_rate(harness, base, currency):
    rates = harness.create_client().get("/v1/rates", base=base).json()["data"]
    return next(rate["rate"] for rate in rates if rate["currency"] == currency)


def test_rate_holds_as_entered_when_the_euro_moves_against_its_anchor(harness, ada, chitra):
    set_rate(harness, "INR", "90.15", "USD")
    move_rate(harness, "USD", "2.37")
    assert request_quote(ada, chitra).json()["mid_rate"] == "90.15"


def test_rate_follows_its_anchor_against_other_currencies(harness):
    set_rate(harness, "INR", "90", "USD")
    move_rate(harness, "USD", 5)
    assert get_listed_rate(harness, "EUR", "INR") == "109.62"


def test_chained_rates_both_hold(harness):
    set_rate(harness, "NPR", "1.6", "INR")
    set_rate(harness, "INR", "91", "USD")
    move_rate(harness, "USD", -4)
    assert get_listed_rate(harness, "INR", "NPR") == "1.6"
    assert get_listed_rate(harness, "USD", "NPR") == "145.6"


def test_cycle_of_rates_is_rejected(harness):
    set_rate(harness, "INR", "90", "USD")
    with pytest.raises(ApiError, match="INR is itself set against USD"):
        set_rate(harness, "USD", "0.011", "INR")


def test_rate_is_unavailable_while_its_anchor_is_held(harness, chitra):
    set_rate(harness, "INR", "90", "USD")
    move_rate(harness, "USD", 20)
    assert (
        get_outcome(request_quote(harness.create_user(country="GB"), chitra)) == "rate_unavailable"
    )


def test_age_of_the_anchor_widens_only_the_margins_of_other_pairs(harness, ada, chitra):
    set_rate(harness, "INR", "90", "USD")
    harness.run_sql("UPDATE rates SET source = 'ecb' WHERE currency = 'USD'")
    assert get_margin_bps(request_quote(ada, chitra)) == 50
    assert get_margin_bps(request_quote(harness.create_user(country="GB"), chitra)) == 245


def test_feed_replaces_the_rate_at_the_last_refresh_before_it_expires(harness):
    set_rate(harness, "INR", "91", "USD")
    harness.run_sql("UPDATE rates SET stale_at = now() + '1 minute' WHERE currency = 'INR'")
    move_rate(harness, "USD", 0)
    assert get_listed_rate(harness, "USD", "INR") == "90"
