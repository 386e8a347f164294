from collections import Counter
from functools import partial
from unittest.mock import ANY

from tests.support.conversion import (
    assign_new_tier,
    open_card,
    pay_quote,
    request_move_quote,
    request_quote,
)
from tests.support.harness import get_outcome, run_concurrently


def get_used_minor(user):
    limits = user.request_json("GET", "/v1/limits")
    return limits["conversion_day"]["used_minor"], limits["conversion_month"]["used_minor"]


def backdate_usage(harness, user, interval):
    harness.run_sql(
        "UPDATE conversion_usage SET created_at = created_at - %s::interval WHERE user_id = %s",
        *(interval, user.id),
    )


def test_own_card_conversion_stops_at_the_default_tier_limit(harness):
    user = harness.create_user(500_000)
    card_id = open_card(user, "NGN")
    assert pay_quote(user, request_move_quote(user, card_id, 200_000)).ok
    response = pay_quote(user, request_move_quote(user, card_id, 1))
    assert get_outcome(response) == "conversion_limit_exceeded"


def test_own_card_conversion_does_not_count_as_sending(ada):
    assert pay_quote(ada, request_move_quote(ada, open_card(ada, "NGN"), 5000)).ok
    limits = ada.request_json("GET", "/v1/limits")
    assert limits["day"]["used_minor"] == 0
    assert limits["conversion_day"] == {
        "max_minor": 200_000,
        "used_minor": 5000,
        "left_minor": 195_000,
        "frees_at": ANY,
        "frees_minor": 5000,
        "fits_at": None,
    }


def test_transfers_requests_and_refunds_count_for_their_payer(ada, chitra, request_id):
    payment_id = pay_quote(ada, request_quote(ada, chitra, 1000)).json()["id"]
    assert pay_quote(ada, ada.post("/v1/quotes", {"request_id": request_id})).ok
    refund = {"refund_of": payment_id, "amount_minor": 45_001}
    assert pay_quote(chitra, chitra.post("/v1/quotes", refund)).ok
    assert (get_used_minor(ada), get_used_minor(chitra)) == ((1559, 1559), (501, 501))


def test_converting_refund_past_the_limit_is_rejected(harness, ada, chitra):
    payment_id = pay_quote(ada, request_quote(ada, chitra, 1000)).json()["id"]
    assign_new_tier(harness, chitra, conversion_day_max=5)
    response = pay_quote(chitra, chitra.post("/v1/quotes", {"refund_of": payment_id}))
    assert get_outcome(response) == "conversion_limit_exceeded"


def test_same_currency_quote_is_not_counted(harness, ada, ben):
    assign_new_tier(harness, ada, conversion_day_max=0)
    assert pay_quote(ada, request_quote(ada, ben)).ok
    assert get_used_minor(ada) == (0, 0)


def test_concurrent_conversions_respect_the_limit(harness, ada):
    assign_new_tier(harness, ada, conversion_day_max=30)
    card_id = open_card(ada, "NGN")
    quotes = [request_move_quote(ada, card_id, 1000) for _ in range(10)]
    responses = run_concurrently(partial(pay_quote, ada, quote) for quote in quotes)
    assert Counter(map(get_outcome, responses)) == {201: 3, "conversion_limit_exceeded": 7}


def test_monthly_limit_applies_after_the_daily_window_has_rolled(harness, ada, chitra):
    assign_new_tier(harness, ada, conversion_day_max=10, conversion_month_max=15)
    assert pay_quote(ada, request_quote(ada, chitra, 1000)).ok
    backdate_usage(harness, ada, "25 hours")
    assert (
        get_outcome(pay_quote(ada, request_quote(ada, chitra, 501))) == "conversion_limit_exceeded"
    )
    assert pay_quote(ada, request_quote(ada, chitra, 500)).ok


def test_pruning_keeps_the_usage_inside_the_windows(harness, ada, chitra):
    for amount_minor, interval in ((700, "20 days"), (300, "20 days"), (100, "0")):
        assert pay_quote(ada, request_quote(ada, chitra, amount_minor)).ok
        backdate_usage(harness, ada, interval)
    harness.run_job("prune_conversion_usage")
    assert len(harness.run_sql("SELECT 1 FROM conversion_usage WHERE user_id = %s", ada.id)) == 2
    assert get_used_minor(ada) == (100, 400)


def test_linked_account_inherits_the_usage_from_before_the_link(harness, ada, ben, chitra):
    assert pay_quote(ada, request_quote(ada, chitra, 700)).ok
    harness.run_sql(
        "INSERT INTO account_links (user_id, source_user_id, identifier_kind, reason) "
        "VALUES (%s, %s, 'phone', 'sending')",
        *(ben.id, ada.id),
    )
    assert pay_quote(ada, request_quote(ada, chitra, 100)).ok
    assert get_used_minor(ben) == (700, 700)


def test_insufficient_funds_is_reported_before_the_conversion_limit(ada, chitra):
    assert get_outcome(pay_quote(ada, request_quote(ada, chitra, 900_000))) == "insufficient_funds"
