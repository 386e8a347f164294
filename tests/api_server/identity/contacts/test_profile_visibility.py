"""Only a user's own payment discloses their full name and phone number."""

import pytest

from tests.support.accounts import (
    change_phone,
    request_money,
    search_ids,
)
from tests.support.harness import get_outcome


def get_profile(viewer, user):
    profile = viewer.request_json("GET", f"/v1/people/{user.id}")
    return profile["name"], profile["phone"]


def mask_phone(phone):
    return f"+12*******{phone[-2:]}"


def test_sending_a_cent_does_not_disclose_the_recipient(ada, ben):
    ada.pay(ben, 1)
    assert get_profile(ada, ben) == ("Ben E.", mask_phone(ben.phone))


def test_sending_a_transfer_discloses_the_sender(ada, ben):
    ada.pay(ben, 1)
    assert get_profile(ben, ada) == ("Ada Example", ada.phone)


def test_paying_a_request_discloses_the_payer(ada, ben):
    request = request_money(ben, ada).json()
    ada.request_json("POST", f"/v1/requests/{request['id']}/pay")
    assert get_profile(ben, ada) == ("Ada Example", ada.phone)


def test_refunding_unsolicited_money_does_not_disclose_the_refunder(ada, ben):
    ben.request_json("POST", f"/v1/transfers/{ada.pay(ben, 1).json()['id']}/refunds")
    assert get_profile(ada, ben) == ("Ben E.", mask_phone(ben.phone))


def test_blocking_revokes_an_earlier_disclosure(ada, ben):
    ada.pay(ben, 1)
    ada.request_json("PUT", f"/v1/blocks/{ben.id}")
    assert get_profile(ben, ada) == ("Ada E.", mask_phone(ada.phone))


def test_new_number_is_masked_until_its_owner_pays_again(harness, ada, ben):
    ada.pay(ben, 5)
    new_phone = change_phone(harness, ada)
    ben.request_json("POST", "/v1/transfers", {"to": ada.id, "amount_minor": 1, "currency": "USD"})
    assert get_profile(ben, ada) == ("Ada Example", mask_phone(new_phone))
    ada.pay(ben, 1)
    assert get_profile(ben, ada) == ("Ada Example", new_phone)


def test_blocked_user_can_still_refund_and_pay_a_request(ada, ben):
    payment_id = ada.pay(ben, 10).json()["id"]
    request = request_money(ada, ben).json()
    ada.request_json("PUT", f"/v1/blocks/{ben.id}")
    assert get_outcome(ben.post(f"/v1/requests/{request['id']}/pay")) == 200
    assert get_outcome(ben.post(f"/v1/transfers/{payment_id}/refunds", {"amount_minor": 5})) == 201


def test_search_matches_only_the_visible_part_of_a_contact(harness, ada):
    # A unique name, because other tests leave discoverable users in the database.
    contact = harness.create_user(name="Bertrand Exley")
    ada.pay(contact, 1)
    for text in ("bertrand", "bertrand e", contact.phone):
        assert search_ids(ada, text) == [contact.id], text
    for text in ("bertrand ex", "exley", contact.phone[:-1], contact.phone[-5:]):
        assert contact.id not in search_ids(ada, text), text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("María de la Ñora", "María Ñ."),
        ("Md. Rahim Karim", "Md. Rahim K."),
        ("Md. Karim", "Md. Ka***"),
        ("J. K. Rowland", "J. K. Row****"),
        ("Ravi K", "Ra**"),
        ("Martin King Jr.", "Martin K."),
        ("Cher", "Ch**"),
        ("X", "*"),
        ("山田太郎", "山田**"),
        ("山田 太郎", "山田**"),
        ("李 明", "李*"),
        ("山田太郎 Taro", "山田**"),
        ("김민수", "김**"),
        ("राम कुमार", "राम कु."),
        ("सुनीता", "सु**"),
        ("عبد الله الشمري", "عبد الله ا."),
    ],
)
def test_shortened_name_identifies_without_disclosing(running_harness, name, expected):
    assert running_harness.run_sql("SELECT core.shorten_name(%s)", name)[0][0] == expected


def test_history_shows_an_undisclosed_recipient_shortened(ada, ben):
    ada.pay(ben, 1)
    counterparty = ada.list_transactions()[0]["counterparty"]
    assert (counterparty["name"], counterparty["phone"]) == ("Ben E.", mask_phone(ben.phone))
