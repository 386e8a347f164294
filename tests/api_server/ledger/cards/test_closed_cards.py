from tests.support.conversion import open_card
from tests.support.harness import get_outcome


def create_closed_card(user):
    card_id = open_card(user, "USD")
    user.request_json("DELETE", f"/v1/cards/{card_id}")
    return card_id


def test_closed_cards_are_paginated_most_recent_first(ben):
    card_ids = [create_closed_card(ben) for _ in range(3)]
    first_page = ben.get("/v1/cards/closed", limit=2).json()
    last_page = ben.get("/v1/cards/closed", cursor=first_page["next_cursor"]).json()
    assert [card["id"] for card in first_page["data"] + last_page["data"]] == card_ids[::-1]
    assert last_page["next_cursor"] is None


def test_closed_card_is_read_only_with_include_closed(ben):
    path = f"/v1/cards/{create_closed_card(ben)}"
    assert get_outcome(ben.get(path)) == "card_not_found"
    assert ben.get(path, include_closed="true").json()["closed_at"]


def test_another_users_closed_card_is_hidden(ada, ben):
    path = f"/v1/cards/{create_closed_card(ben)}"
    assert get_outcome(ada.get(path, include_closed="true")) == "card_not_found"
    assert ada.get("/v1/cards/closed").json()["data"] == []
