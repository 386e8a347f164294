import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marshmallow import ValidationError

from api_server.funding.method_schemas import NewPaymentMethod
from tests.support.funding import IBAN, add_bank_account, add_method, create_withdrawal
from tests.support.harness import get_outcome

METHODS = "/v1/payment-methods"


def build_iban_method(iban=IBAN, **changes):
    return {"kind": "iban", "holder_name": "Ada Example", "iban": iban} | changes


def list_default_ids(person):
    return [
        method["id"]
        for method in person.request_json("GET", METHODS)["data"]
        if method["is_default"]
    ]


def test_iban_is_normalized_deduplicated_and_masked(ada):
    added = add_method(ada, **build_iban_method(" de89 3704 0044 0532 0130 00 "))
    assert (added["last_digits"], added["currency"], added["status"]) == ("3000", "EUR", "ready")
    for formatted in (
        IBAN,
        "IBAN: DE89-3704-0044-0532-0130-00",
        "DE89\u00a03704.0044 0532 0130 00",
    ):
        assert (
            get_outcome(ada.post(METHODS, build_iban_method(formatted))) == "payment_method_exists"
        )
    assert IBAN[4:-4] not in ada.get(METHODS).text


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (build_iban_method(IBAN[:-1] + "1"), "iban: Its check digits do not match"),
        (build_iban_method("not an iban!"), "iban: Not an IBAN"),
        (
            build_iban_method(holder_name="=cmd|' /C calc'!A0"),
            "holder_name: Must start with a letter",
        ),
        (build_iban_method(routing_number="011000015"), "routing_number: Does not apply"),
        (build_iban_method(card_number="4111111111111111"), "card_number: Unknown field"),
        ({"kind": "bank_account"}, "bank_code: Needed"),
        ({"kind": "us_bank", "routing_number": "011000016"}, "routing_number: Not a routing"),
    ],
)
def test_invalid_method_returns_field_and_cause(ada, method, cause):
    assert cause in ada.post(METHODS, method).json()["detail"]
    assert ada.request_json("GET", METHODS)["data"] == []


def test_each_currency_keeps_one_default_after_update_and_removal(ada):
    first, second = add_bank_account(ada), add_bank_account(ada, account_number="99887766")
    euro = add_method(ada, **build_iban_method())
    assert list_default_ids(ada) == [first["id"], euro["id"]]
    changed = ada.request_json(
        "PATCH", f"{METHODS}/{second['id']}", {"label": " Rent ", "is_default": True}
    )
    assert changed["label"] == "Rent"
    assert list_default_ids(ada) == [second["id"], euro["id"]]
    ada.request_json("DELETE", f"{METHODS}/{second['id']}")
    assert list_default_ids(ada) == [first["id"], euro["id"]]


@pytest.mark.parametrize("method", ["GET", "PATCH", "DELETE"])
def test_method_of_other_user_returns_404(ada, ben, method):
    assert (
        get_outcome(ben.request(method, f"{METHODS}/{add_bank_account(ada)['id']}")) == "not_found"
    )


def test_open_withdrawal_prevents_method_removal(ada):
    path = f"{METHODS}/{add_bank_account(ada)['id']}"
    withdrawal = create_withdrawal(ada, 1000)
    assert get_outcome(ada.request("DELETE", path)) == "funding_unfinished"
    ada.request_json("POST", f"{withdrawal.path}/cancel")
    assert get_outcome(ada.request("DELETE", path)) == 204


def test_21st_method_is_rejected(ben):
    for number in range(20):
        add_bank_account(ben, account_number=f"5000{number}")
    assert get_outcome(ben.post(METHODS, build_iban_method())) == "too_many_payment_methods"


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, len(IBAN)), st.integers(0, 2), st.text(max_size=3) | st.just("\u0668"))
def test_mutated_iban_is_rejected_or_normalized_to_ascii(index, cut_length, inserted):
    with suppress(ValidationError):
        loaded = NewPaymentMethod().load(
            build_iban_method(IBAN[:index] + inserted + IBAN[index + cut_length :])
        )
        assert re.fullmatch("DE[0-9]{20}", loaded["iban"])
