import csv
import io
import re
from datetime import UTC, datetime

import pytest

from api_server.infrastructure.references import parse_reference
from api_server.reporting.references import find_by_reference
from tests.support.accounts import NEW_PIN, request_money, update_profile, wait_for_sms
from tests.support.funding import create_debt, create_deposit
from tests.support.harness import PIN
from tests.support.pdf import read_pdf


def get_sms_reference(harness, user, text):
    wait_for_sms(harness, user, text)
    body = next(body for body in harness.list_sms(user) if text in body)
    return re.search(r"Ref (\w+)\.$", body)[1]


def find_objects(text):
    return {(match.kind, match.id, match.user_id) for match in find_by_reference(text)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ref 1a2b3c4d.", "1A2B3C4D"),
        ("reference: 1A2B-3C4O", "1A2B3C40"),
        ("rf52 4829 1357 0264", "RF52482913570264"),
        ("1A2B3C4", None),
        ("Ada Example", None),
    ],
)
def test_reference_is_parsed_as_typed(text, expected):
    assert parse_reference(text) == expected


def test_transfer_sms_reference_finds_both_parties(harness, ada, ben):
    receipt = ada.pay(ben, 100).json()
    assert get_sms_reference(harness, ben, "You received") == receipt["reference"]
    assert find_objects(receipt["reference"]) == {
        ("transaction", receipt["id"], user.id) for user in (ada, ben)
    }


def test_pending_deposit_is_found_by_its_sms_reference(harness, ben):
    deposit = create_deposit(ben, 1000)
    assert get_sms_reference(harness, ben, "is pending") == deposit.reference
    assert find_objects(deposit.reference) == {("deposit", deposit.id, ben.id)}


def test_cancelled_deposit_is_found(ben):
    deposit = create_deposit(ben, 1000)
    assert ben.post(f"/v1/deposits/{deposit.id}/cancel").ok
    assert [match.status for match in find_by_reference(deposit.reference)] == ["failed"]


def test_debt_sms_and_statements_quote_the_deposits_reference(harness, ada, ben):
    deposit = create_debt(ben, ada, 1000)
    update_profile(ben, time_zone="UTC")
    path = f"/v1/cards/{ben.card_id}/statements/{datetime.now(UTC):%Y-%m}"
    rows = list(csv.DictReader(io.StringIO(ben.get(path, format="csv").text)))
    assert get_sms_reference(harness, ben, "you owe") == deposit.reference
    assert ben.list_transactions(type="deposit")[0]["reference"] == deposit.reference
    assert rows[1]["reference"] == deposit.reference
    assert f"Ref {deposit.reference}." in read_pdf(ben.get(path, format="pdf").content)[0]


def test_id_suffixes_of_a_deposit_and_its_debt_find_the_deposit(ada, ben):
    deposit = create_debt(ben, ada, 1000)
    (debt,) = ben.get("/v1/debts").json()["data"]
    expected = {("deposit", deposit.id, ben.id)}
    assert find_objects(deposit.id[-8:]) == find_objects(debt["id"][-8:]) == expected


def test_pending_request_is_found_by_its_sms_reference(harness, ada, ben):
    request = request_money(ben, ada).json()
    assert get_sms_reference(harness, ada, "asks you") == request["reference"]
    assert find_objects(request["reference"]) == {
        ("request", request["id"], user.id) for user in (ada, ben)
    }


def test_paid_request_keeps_its_reference(harness, ada, ben):
    request = request_money(ben, ada).json()
    payment_id = ada.post(f"/v1/requests/{request['id']}/pay").json()["transaction_id"]
    assert get_sms_reference(harness, ben, "paid your request") == request["reference"]
    assert ("transaction", payment_id, ben.id) in find_objects(request["reference"])
    assert find_objects(payment_id[-8:]) == find_objects(request["reference"])


def test_notice_is_found_by_its_sms_reference(harness, ben):
    ben.request_json("PUT", "/v1/users/me/pin", {"pin": PIN, "new_pin": NEW_PIN})
    (match,) = find_by_reference(get_sms_reference(harness, ben, "PIN was changed"))
    assert (match.kind, match.status, match.user_id) == ("notice", "pin.changed", ben.id)
