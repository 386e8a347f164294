import pytest

from tests.support.accounts import (
    request_money,
    update_profile,
)
from tests.support.harness import get_outcome, run_concurrently


def look_up_phone(viewer, phone):
    return viewer.get("/v1/people/lookup", phone=phone)


def list_paginated_ids(user, path):
    ids, params = [], {"limit": 1}
    while True:
        page = user.request_json("GET", path, params=params)
        ids += [row["id"] for row in page["data"]]
        if page["next_cursor"] is None:
            return ids
        params = {"cursor": page["next_cursor"]}


def block_user(user, blocked_id):
    return user.request("PUT", f"/v1/blocks/{blocked_id}")


@pytest.fixture
def masked_profile(harness, ben):
    """Ben, who has a picture, as a stranger sees him."""
    harness.run_sql("UPDATE users SET picture_url = '/ben.jpg' WHERE id = %s", ben.id)
    return {
        "id": ben.id,
        "name": "Ben E.",
        "phone": f"+12*******{ben.phone[-2:]}",
        "picture_url": None,
        "is_contact": False,
        "is_blocked": False,
    }


def test_lookup_by_national_number_returns_masked_profile(ada, ben, masked_profile):
    national_number = f"({ben.phone[2:5]}) {ben.phone[5:8]}-{ben.phone[8:]}"
    assert look_up_phone(ada, national_number).json() == masked_profile


def test_lookup_by_id_returns_masked_profile(ada, ben, masked_profile):
    assert ada.request_json("GET", f"/v1/people/{ben.id}") == masked_profile


def test_lookup_of_discoverable_user_shows_name_and_picture(ada, ben, masked_profile):
    update_profile(ben, discoverable=True)
    expected = masked_profile | {"name": ben.name, "picture_url": "/ben.jpg"}
    assert look_up_phone(ada, ben.phone).json() == expected


def test_lookup_of_payer_shows_full_profile(harness, ada, ben, masked_profile):
    harness.credit_test_funds(ben, 1)
    ben.pay(ada, 1)
    disclosed_fields = {
        "name": ben.name,
        "picture_url": "/ben.jpg",
        "phone": ben.phone,
        "is_contact": True,
    }
    assert look_up_phone(ada, ben.phone).json() == masked_profile | disclosed_fields


def test_lookup_of_unregistered_number_returns_recipient_not_found(harness, ada, ben):
    assert get_outcome(look_up_phone(ada, harness.generate_phone())) == "recipient_not_found"


def test_lookup_of_partial_number_returns_invalid_request(ada, ben):
    assert get_outcome(look_up_phone(ada, ben.phone[:-1])) == "invalid_request"


def test_enumeration_is_rate_limited_except_for_repeated_number(harness, ada, ben):
    # 5% of the default rate limits: three new numbers an hour, and six searches a minute.
    with harness.start_api(rate_limit_factor=0.05) as url:
        ada = ada.clone_for_url(url)
        assert look_up_phone(ada, ben.phone).ok
        lookup_outcomes = [
            get_outcome(look_up_phone(ada, harness.generate_phone())) for _ in range(3)
        ]
        assert lookup_outcomes == ["recipient_not_found", "recipient_not_found", "rate_limited"]
        assert look_up_phone(ada, ben.phone).ok
        assert (
            get_outcome(ada.get("/v1/people/search", q=harness.generate_phone())) == "rate_limited"
        )
        search_outcomes = [get_outcome(ada.get("/v1/people/search", q="ben")) for _ in range(6)]
        assert search_outcomes == [200] * 5 + ["rate_limited"]


def test_recent_contacts_are_distinct_and_newest_first(harness, ada, ben):
    cleo, dev = harness.create_user(100), harness.create_user()
    for payer, payee in ((ada, ben), (ada, dev), (cleo, ada), (ada, ben)):
        payer.pay(payee, 1)
    harness.credit_test_funds(ada, 1)
    assert list_paginated_ids(ada, "/v1/people/recent") == [ben.id, cleo.id, dev.id]


def test_recent_contact_has_time_of_last_transaction(ada, ben):
    for _ in range(2):
        ada.pay(ben, 1)
    (contact,) = ben.request_json("GET", "/v1/people/recent")["data"]
    assert contact["phone"] == ada.phone
    assert contact["last_transaction_at"] == ben.list_transactions()[0]["created_at"]


def test_block_declines_pending_requests(ada, ben):
    request_id = request_money(ada, ben).json()["id"]
    block_user(ben, ada.id)
    assert ada.request_json("GET", f"/v1/requests/{request_id}")["status"] == "declined"


def test_block_rejects_requests_and_transfers(ada, ben):
    block_user(ben, ada.id)
    assert get_outcome(request_money(ada, ben)) == "recipient_unavailable"
    assert get_outcome(ada.pay(ben, 1)) == "recipient_unavailable"


def test_block_applies_in_one_direction(ada, ben):
    block_user(ben, ada.id)
    assert get_outcome(request_money(ben, ada)) == 201
    assert look_up_phone(ben, ada.phone).json()["is_blocked"] is True
    assert look_up_phone(ada, ben.phone).json()["is_blocked"] is False


def test_block_and_unblock_are_idempotent(ada, ben):
    for method in ("PUT", "PUT", "DELETE", "DELETE"):
        assert get_outcome(ben.request(method, f"/v1/blocks/{ada.id}")) == 204
    assert get_outcome(request_money(ada, ben)) == 201


def test_block_concurrent_with_requests_leaves_none_pending(ada, ben):
    run_concurrently([lambda: block_user(ben, ada.id)] + [lambda: request_money(ada, ben)] * 5)
    assert ben.request_json("GET", "/v1/requests", params={"status": "pending"})["data"] == []


def test_blocks_are_listed_newest_first(harness, ben):
    blocked_ids = [harness.create_user().id for _ in range(3)]
    for user_id in blocked_ids:
        block_user(ben, user_id)
    assert list_paginated_ids(ben, "/v1/blocks") == blocked_ids[::-1]


def test_blocking_own_id_returns_self_block(ben):
    assert get_outcome(block_user(ben, ben.id)) == "self_block"


def test_blocking_unknown_id_returns_recipient_not_found(ben):
    assert get_outcome(block_user(ben, ben.card_id)) == "recipient_not_found"


def test_recipient_currencies_are_distinct_open_and_primary_first(ada, ben):
    cards = [ben.request_json("POST", "/v1/cards", {"currency": code}) for code in ("JPY", "USD")]
    assert ben.request("DELETE", f"/v1/cards/{cards[0]['id']}").ok
    ben.request_json("POST", "/v1/cards", {"currency": "INR"})
    assert ada.request_json("GET", f"/v1/people/{ben.id}/currencies")["data"] == [
        {"code": "USD", "is_primary": True},
        {"code": "INR", "is_primary": False},
    ]


def test_currencies_of_unknown_user_return_404(ada):
    response = ada.get(f"/v1/people/{ada.card_id}/currencies")
    assert response.json()["code"] == "recipient_not_found"
