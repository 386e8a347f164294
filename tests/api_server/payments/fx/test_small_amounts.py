"""Refund remainders that are too small to convert, and quotes that convert nothing."""

import pytest

from tests.support.conversion import pay_quote, request_quote, store_price
from tests.support.harness import get_outcome


@pytest.fixture
def yuki(harness):
    return harness.create_user(country="JP")


@pytest.fixture
def payment(ada, yuki):
    """What `yuki` received from `ada` for USD 10.00."""
    assert pay_quote(ada, request_quote(ada, yuki, 1000)).ok
    return yuki.list_transactions()[0]


def request_refund_quote(user, payment, **fields):
    return user.post("/v1/quotes", {"refund_of": payment["id"], **fields})


@pytest.mark.parametrize("fixed_fee_minor", [0, 20])
def test_last_yen_of_a_refund_delivers_one_cent(harness, ada, yuki, payment, fixed_fee_minor):
    store_price(harness, "JPY", "USD", 50, fixed_minor=fixed_fee_minor)
    quote = request_refund_quote(yuki, payment, amount_minor=payment["amount_minor"] - 1)
    assert pay_quote(yuki, quote).ok
    assert pay_quote(yuki, request_refund_quote(yuki, payment)).ok
    assert (yuki.get_balance(), ada.list_transactions()[0]["amount_minor"]) == (0, 1)
    assert ada.get_balance() <= 40_000


def test_partial_refund_of_one_yen_is_too_small(yuki, payment):
    assert get_outcome(request_refund_quote(yuki, payment, amount_minor=1)) == "amount_too_small"


def test_same_currency_quote_is_payable_after_its_expiry_time(harness, ada, ben):
    quote = request_quote(ada, ben)
    harness.run_sql("UPDATE quotes SET expires_at = now() WHERE id = %s", quote.json()["id"])
    assert get_outcome(pay_quote(ada, quote)) == 201
