import pytest

from api_server.funding import methods
from payzer.mock_providers.rails.sample_numbers import derive_account_number
from tests.support.funding import (
    US_BANK,
    add_bank_account,
    add_card,
    add_us_bank,
    create_deposit,
    request_deposit,
    store_card_at_moov,
    update_moov_transfer,
)
from tests.support.harness import get_outcome


def dispute_deposit(harness, person):
    created = create_deposit(person, 5000, "moov")
    created.wait_for_status("settled")
    update_moov_transfer(harness, created, dispute="response-needed")
    created.wait_for_status("returned")


def get_status(person, method):
    return person.request_json("GET", f"/v1/payment-methods/{method['id']}")["status"]


def post_card(person, number):
    details = {"kind": "card", "provider_card_id": store_card_at_moov(person, number)}
    return person.post("/v1/payment-methods", details)


@pytest.fixture
def disputed_card(harness, ben, card_number):
    card = add_card(ben, card_number)
    dispute_deposit(harness, ben)
    return card


def test_disputed_card_rejects_deposits(ben, disputed_card):
    assert get_status(ben, disputed_card) == "unusable"
    assert get_outcome(request_deposit(ben, 100, "moov")) == "payment_method_not_ready"


def test_disputed_card_cannot_be_added_again_by_anyone(ada, ben, card_number, disputed_card):
    ben.request_json("DELETE", f"/v1/payment-methods/{disputed_card['id']}")
    outcomes = [get_outcome(post_card(person, card_number)) for person in (ben, ada)]
    assert outcomes == ["payment_method_disputed"] * 2


def test_provider_status_does_not_enable_disputed_card(ben, disputed_card):
    methods.set_status(methods.find_method(ben.id, disputed_card["id"]).identity, "ready")
    assert get_status(ben, disputed_card) == "unusable"


def test_dispute_after_removal_disables_card_of_other_user(harness, ada, ben, card_number):
    other_card, card = add_card(ada, card_number), add_card(ben, card_number)
    created = create_deposit(ben, 5000, "moov")
    created.wait_for_status("settled")
    ben.request_json("DELETE", f"/v1/payment-methods/{card['id']}")
    update_moov_transfer(harness, created, dispute="response-needed")
    created.wait_for_status("returned")
    assert get_status(ada, other_card) == "unusable"


def test_disputed_bank_account_cannot_be_debited_again_but_can_receive(harness, ada, ben):
    add_us_bank(ben)
    dispute_deposit(harness, ben)
    number = f"00{derive_account_number(ben.id)}"
    debit_method = US_BANK | {"account_number": number}
    assert get_outcome(ada.post("/v1/payment-methods", debit_method)) == "payment_method_disputed"
    payout_method = add_bank_account(ada, account_number=number, bank_code="011000015")
    assert get_status(ada, payout_method) == "ready"
