from datetime import datetime, timedelta

import pytest

from tests.support.harness import get_outcome


def fetch_all_pages(user, between_pages=lambda: None, **query):
    """Return every row, sending only the cursor after the first page."""
    rows = []
    while True:
        page = user.request_json("GET", "/v1/transactions", params=query)
        rows += page["data"]
        if page["next_cursor"] is None:
            return rows
        query = {"cursor": page["next_cursor"]}
        between_pages()


def get_amounts(rows):
    return [row["amount_minor"] for row in rows]


def test_pagination_during_new_payments_returns_each_row_once(ada, ben):
    for amount in (1, 2, 3):
        ada.pay(ben, amount)
    rows = fetch_all_pages(ben, lambda: ada.pay(ben, 99), limit=1)
    assert [(row["sequence"], row["balance_after_minor"]) for row in rows] == [
        (3, 6),
        (2, 3),
        (1, 1),
    ]


def test_combined_filters_persist_across_pages(harness, ada, ben):
    other_payee = harness.create_user()
    receipts = [
        ada.pay(payee, amount).json() for amount, payee in enumerate([ben, other_payee] * 3, 1)
    ]
    ben.request_json("POST", f"/v1/transfers/{receipts[2]['id']}/refunds")
    for query, expected in (
        ({"with": ben.phone}, [3, -5, -3, -1]),
        ({"with": other_payee.id}, [-6, -4, -2]),
        ({"with": harness.generate_phone()}, []),
        ({"type": "faucet"}, [40_000]),
        ({"with": ben.id, "type": "transfer", "card_id": ada.card_id}, [-5, -3, -1]),
        ({"with": other_payee.id, "type": "refund"}, []),
        ({"since": receipts[1]["created_at"], "until": receipts[4]["created_at"]}, [-4, -3, -2]),
        ({"since": receipts[1]["created_at"], "with": ben.id}, [3, -5, -3]),
        ({"after": 5}, [3, -6, -5]),
    ):
        assert get_amounts(fetch_all_pages(ada, limit=2, **query)) == expected, query


def test_bare_dates_and_unescaped_plus_signs_are_parsed(ada, ben):
    paid_at = datetime.fromisoformat(ada.pay(ben, 1).json()["created_at"])
    tomorrow = paid_at.date() + timedelta(days=1)
    for query in (
        f"since={paid_at.date()}&until={tomorrow}",
        f"since={paid_at.isoformat()}",
        f"with={ada.phone}",
    ):
        assert get_amounts(ben.request_json("GET", f"/v1/transactions?{query}")["data"]) == [1], (
            query
        )


def test_cursor_with_changed_filter_returns_invalid_request(ada, ben):
    ada.pay(ben, 1)
    cursor = ada.get("/v1/transactions", limit=1).json()["next_cursor"]
    assert get_outcome(ada.get("/v1/transactions", cursor=cursor, limit=5)) == 200
    assert (
        get_outcome(ada.get("/v1/transactions", cursor=cursor, type="refund")) == "invalid_request"
    )


@pytest.mark.parametrize(
    "query",
    [
        {"limit": 0},
        {"limit": 101},
        {"cursor": "é!"},
        {"cursor": "W10"},
        {"type": "x"},
        {"since": "05/01/27"},
    ],
)
def test_invalid_query_returns_field_error(ben, query):
    assert ben.get("/v1/transactions", **query).json()["errors"].keys() == query.keys()


def test_transaction_is_signed_for_each_party(harness, ada, ben):
    receipt = ada.pay(ben, 70).json()
    path = f"/v1/transactions/{receipt['id']}"
    sent, received = ada.request_json("GET", path), ben.request_json("GET", path)
    assert (sent["amount_minor"], sent["refundable_minor"]) == (-70, 0)
    assert (received["amount_minor"], received["refundable_minor"]) == (70, 70)


def test_third_party_transaction_returns_not_found(harness, ada, ben):
    path = f"/v1/transactions/{ada.pay(ben, 70).json()['id']}"
    assert get_outcome(harness.create_user().get(path)) == "not_found"


def test_filter_by_another_users_card_returns_card_not_found(ada, ben):
    assert get_outcome(ben.get("/v1/transactions", card_id=ada.card_id)) == "card_not_found"
