from contextlib import contextmanager

from tests.support.funding import IBAN, add_method, request_deposit, request_withdrawal
from tests.support.harness import get_outcome

GERMAN_ACCOUNT = {"kind": "iban", "iban": IBAN, "holder_name": "Ada Example", "currency": "USD"}


@contextmanager
def disable_market(harness, kind, code):
    harness.run_sql("INSERT INTO markets VALUES (%s, %s, false)", kind, code)
    try:
        yield
    finally:
        harness.run_sql("DELETE FROM markets WHERE kind = %s AND code = %s", kind, code)


def test_account_in_unserved_country_cannot_be_added(harness, ada):
    with disable_market(harness, "country", "DE"):
        response = ada.post("/v1/payment-methods", GERMAN_ACCOUNT)
    assert get_outcome(response) == "payout_country_not_served"


def test_withdrawal_to_country_no_longer_served_is_rejected(harness, ada):
    add_method(ada, **GERMAN_ACCOUNT)
    with disable_market(harness, "country", "DE"):
        assert get_outcome(request_withdrawal(ada, 100)) == "payout_country_not_served"


def test_unserved_currency_can_be_withdrawn_but_not_deposited(harness):
    person = harness.create_user(1000, country="DE")
    with disable_market(harness, "currency", "EUR"):
        add_method(person, **GERMAN_ACCOUNT | {"currency": "EUR"})
        assert get_outcome(request_deposit(person, 100)) == "currency_not_served"
        assert request_withdrawal(person, 100).ok
