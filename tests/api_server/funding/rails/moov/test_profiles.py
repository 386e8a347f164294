import pytest

from tests.support.funding import add_card, fetch_from_moov
from tests.support.harness import get_outcome


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Zoë O\N{RIGHT SINGLE QUOTATION MARK}Brien", "Zoë O'Brien"),
        ("Łukasz Dvořák", "Lukasz Dvorák"),
        ("Иван Петров", "Ivan Petrov"),
        ("Sukarno", "Sukarno Sukarno"),
        (f"{'Щ' * 20} Lee", f"{'Shch' * 16} Lee"),
    ],
)
def test_name_is_converted_to_moov_schema(harness, name, expected):
    person = harness.create_user(name=name)
    add_card(person)
    (account,) = fetch_from_moov(harness, "/accounts", foreignID=person.id)
    assert account["displayName"] == expected


def test_user_outside_country_code_1_can_add_card(harness):
    assert add_card(harness.create_user(country="KE"))["status"] == "ready"


def test_user_outside_country_code_1_without_contact_email_gets_clear_error(harness):
    person = harness.create_user(country="KE")
    with harness.start_api(moov_contact_email="") as url:
        response = person.clone_for_url(url).post("/v1/payment-methods/card-sessions")
    assert get_outcome(response) == "rail_unavailable"
    assert "+1 phone number" in response.json()["detail"]
