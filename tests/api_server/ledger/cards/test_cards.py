from collections import Counter

from tests.support.harness import get_outcome, run_concurrently


def open_card(user, **card):
    return user.request_json("POST", "/v1/cards", card)["id"]


def move_funds(user, to_card_id, amount_minor, **overrides):
    order = {"to_card_id": to_card_id, "amount_minor": amount_minor, "currency": "USD", **overrides}
    return user.request_json("POST", "/v1/transfers", order)


def list_primary_card_ids(user):
    return [card["id"] for card in user.list_cards() if card["is_primary"]]


def test_new_card_is_empty_and_defaults_to_primary_currency(harness):
    chitra = harness.create_user(country="IN")
    default_card = chitra.request_json("POST", "/v1/cards")
    named_card = chitra.request_json(
        "POST", "/v1/cards", {"currency": " eur ", "name": "  Trip   to Köln "}
    )
    assert (default_card["currency"], default_card["name"], default_card["balance_minor"]) == (
        "INR",
        "INR card",
        0,
    )
    assert (named_card["currency"], named_card["name"]) == ("EUR", "Trip to Köln")
    assert list_primary_card_ids(chitra) == [chitra.card_id]


def test_invalid_card_returns_field_error(ben):
    for card in ({"currency": "XYZ"}, {"name": " "}, {"name": "a\0"}, {"balance_minor": 5}):
        assert ben.post("/v1/cards", card).json()["errors"].keys() == card.keys()
    assert len(ben.list_cards()) == 1


def test_concurrent_opens_stop_at_three_open_cards(ben):
    responses = run_concurrently([lambda: ben.post("/v1/cards")] * 10)
    assert Counter(map(get_outcome, responses)) == {201: 2, "too_many_cards": 8}
    ben.request_json("DELETE", f"/v1/cards/{ben.list_cards()[1]['id']}")
    assert [get_outcome(ben.post("/v1/cards")) for _ in range(2)] == [201, "too_many_cards"]


def test_card_details_include_lifetime_totals(ada, ben):
    ada.pay(ben, 1000)
    ben.pay(ada, 300)
    move_funds(ada, open_card(ada), 50)
    card = ada.request_json("GET", f"/v1/cards/{ada.card_id}")
    assert (card["credited_minor"], card["debited_minor"]) == (40_300, 1050)
    assert card["balance_minor"] == 39_250


def test_rename_changes_only_the_name(ada):
    before = ada.request_json("GET", f"/v1/cards/{ada.card_id}")
    after = ada.request_json("PATCH", f"/v1/cards/{ada.card_id}", {"name": "家計"})
    assert after == before | {"name": "家計"}


def test_payment_credits_primary_then_oldest_card_in_its_currency(ada, ben):
    second_card_id, euro_card_id = open_card(ben), open_card(ben, currency="EUR")
    ben.request_json("PATCH", f"/v1/cards/{second_card_id}", {"is_primary": True})
    ada.pay(ben, 100)
    ben.request_json("PATCH", f"/v1/cards/{euro_card_id}", {"is_primary": True})
    ada.pay(ben, 7)
    assert [ben.get_balance(card) for card in (ben.card_id, second_card_id, euro_card_id)] == [
        7,
        100,
        0,
    ]


def test_concurrent_primary_changes_leave_one_primary_card(ben):
    cards = [ben.card_id, open_card(ben), open_card(ben)]
    responses = run_concurrently(
        lambda card=card: ben.request("PATCH", f"/v1/cards/{card}", {"is_primary": True})
        for card in cards * 3
    )
    assert set(map(get_outcome, responses)) == {200}
    assert len(list_primary_card_ids(ben)) == 1


def test_unsetting_primary_returns_primary_card_needed(ben):
    primary = ben.card_id
    response = ben.request("PATCH", f"/v1/cards/{primary}", {"is_primary": False})
    assert get_outcome(response) == "primary_card_needed"


def test_closing_primary_card_promotes_the_oldest_card(ben):
    oldest_card_id, _ = open_card(ben), open_card(ben)
    ben.request_json("DELETE", f"/v1/cards/{ben.card_id}")
    assert list_primary_card_ids(ben) == [oldest_card_id]


def test_closing_nonempty_card_returns_card_not_empty(ada):
    spare_card_id = open_card(ada)
    move_funds(ada, spare_card_id, 1)
    assert get_outcome(ada.request("DELETE", f"/v1/cards/{spare_card_id}")) == "card_not_empty"


def test_closed_card_is_not_found_but_keeps_its_history(ada):
    spare_card_id = open_card(ada)
    move_funds(ada, spare_card_id, 1)
    move_funds(ada, ada.card_id, 1, card_id=spare_card_id)
    assert get_outcome(ada.request("DELETE", f"/v1/cards/{spare_card_id}")) == 204
    for method in ("GET", "PATCH", "DELETE"):
        assert get_outcome(ada.request(method, f"/v1/cards/{spare_card_id}")) == "card_not_found"
    assert [row["amount_minor"] for row in ada.list_transactions(card_id=spare_card_id)] == [-1, 1]


def test_concurrent_closes_leave_one_card(ben):
    cards = [ben.card_id, open_card(ben), open_card(ben)]
    responses = run_concurrently(
        lambda card=card: ben.request("DELETE", f"/v1/cards/{card}") for card in cards
    )
    assert Counter(map(get_outcome, responses)) == {204: 2, "last_card": 1}
    assert len(list_primary_card_ids(ben)) == 1


def test_payment_concurrent_with_close_credits_an_open_card(ada, ben):
    open_card(ben)
    close_calls = [lambda: ben.request("DELETE", f"/v1/cards/{ben.card_id}")]
    close_response, *payment_responses = run_concurrently(
        close_calls + [lambda: ada.pay(ben, 10)] * 5
    )
    assert get_outcome(close_response) in (204, "card_not_empty")
    assert set(map(get_outcome, payment_responses)) == {201}
    assert sum(card["balance_minor"] for card in ben.list_cards()) == 50
