from decimal import Decimal

import pytest

from api_server.infrastructure.database import encode_json
from api_server.ledger.activity.search import parse_amounts
from tests.support.harness import get_outcome


def search_amounts(user, text, **filters):
    return [item["amount_minor"] for item in user.list_transactions(q=text, **filters)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12.50", ["12.5"]),
        ("12,5", ["12.5"]),
        ("-$ 12", ["12"]),
        ("usd 1,250.00", ["1250"]),
        ("1,250", ["1.25", "1250"]),
        ("1,25,000", ["125000"]),
        ("lunch", []),
        (".", []),
        ("1..2", []),
    ],
)
def test_text_is_parsed_to_its_possible_amounts(text, expected):
    assert parse_amounts(text) == list(map(Decimal, expected))


@pytest.mark.parametrize(
    ("text", "expected"), [("cafe", [-200, -100]), ("CAFÉ B", [-100]), ("%", [-300]), ("_", [])]
)
def test_note_search_is_literal_and_ignores_case_and_accents(ada, ben, text, expected):
    for amount, note in ((100, "Café bill"), (200, "the cafe"), (300, "10% tip"), (400, None)):
        assert ada.pay(ben, amount, note=note).ok
    assert search_amounts(ada, text) == expected


def test_amount_search_matches_either_direction(ada, ben):
    assert ada.pay(ben, 1250).ok and ada.pay(ben, 125).ok and ben.pay(ada, 1250).ok
    assert search_amounts(ada, "12.5") == [1250, -1250]


def test_reference_search_finds_its_payment(ada, ben):
    payment_id = ada.pay(ben, 1).json()["id"]
    assert ada.pay(ben, 2).ok
    assert search_amounts(ben, f"Ref {payment_id[-8:].upper()}.") == [1]


def test_search_combines_with_other_filters(harness, ada, ben):
    assert ada.pay(ben, 1, note="rent").ok and ada.pay(harness.create_user(), 2, note="rent").ok
    assert search_amounts(ada, "rent", **{"with": ben.phone}) == [-1]


def test_search_of_another_users_card_returns_card_not_found(ada, ben):
    response = ada.get("/v1/transactions", q="rent", card_id=ben.card_id)
    assert get_outcome(response) == "card_not_found"


def test_cursor_continues_the_search(ada, ben):
    for amount, note in enumerate(("rent", "rent", "tea", "rent"), 1):
        assert ada.pay(ben, amount, note=note).ok
    cursor = ada.get("/v1/transactions", q="rent", limit=2).json()["next_cursor"]
    page = ada.get("/v1/transactions", cursor=cursor).json()
    assert ([item["amount_minor"] for item in page["data"]], page["next_cursor"]) == ([-1], None)


def test_search_stops_after_its_scan_count_and_returns_a_position(harness, ada, ben):
    for note in ("rent", "tea", "tea"):
        assert ada.pay(ben, 1, note=note).ok
    ((session_id,),) = harness.run_sql("SELECT id FROM sessions WHERE user_id = %s", ben.id)
    query = encode_json({"user_id": ben.id, "session_id": session_id, "limit": 20})
    (result,) = harness.run_sql(
        "SELECT * FROM api.search_activity(%s, 'rent', '{}', NULL, 2)", query
    )
    assert (result.body, result.next_position) == ("[]", "2")
