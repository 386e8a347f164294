import pytest

from tests.support.accounts import set_frozen
from tests.support.conversion import open_card, request_move_quote, reset_conversion
from tests.support.harness import get_outcome


@pytest.fixture
def chitra(harness):
    """Holds INR 0.50, and an empty USD card."""
    reset_conversion(harness)
    harness.run_job("refresh_rates")
    user = harness.create_user(50, country="IN")
    user.dollar_card_id = open_card(user, "USD")
    return user


def forfeit_balance(user, amount_minor, key=None, card_id=None):
    path = f"/v1/cards/{card_id or user.card_id}/forfeit"
    return user.post(path, {"amount_minor": amount_minor}, key=key)


def test_unconvertible_balance_is_forfeited_and_its_card_closed(chitra):
    quote = request_move_quote(chitra, chitra.dollar_card_id, 50, "INR")
    assert get_outcome(quote) == "amount_too_small"
    receipt = forfeit_balance(chitra, 50).json()
    assert (receipt["type"], receipt["amount_minor"]) == ("forfeit", -50)
    assert [card["id"] for card in chitra.list_cards()] == [chitra.dollar_card_id]


def test_retry_replays_the_receipt(chitra):
    receipt = forfeit_balance(chitra, 50, "key").json()
    assert forfeit_balance(chitra, 50, "key").json() == receipt


def test_convertible_balance_is_not_forfeited(harness, chitra):
    harness.credit_test_funds(chitra, 950)
    assert get_outcome(forfeit_balance(chitra, 1000)) == "balance_movable"


def test_balance_with_a_same_currency_card_is_not_forfeited(chitra):
    open_card(chitra, "INR")
    assert get_outcome(forfeit_balance(chitra, 50)) == "balance_movable"


def test_only_card_is_not_forfeited(ada):
    assert get_outcome(forfeit_balance(ada, 40_000)) == "balance_movable"


def test_different_amount_returns_balance_changed(chitra):
    assert get_outcome(forfeit_balance(chitra, 49)) == "balance_changed"


def test_another_users_card_is_not_found(ada, chitra):
    assert get_outcome(forfeit_balance(ada, 50, card_id=chitra.card_id)) == "card_not_found"


def test_frozen_account_cannot_forfeit(harness, chitra):
    set_frozen(harness, chitra, "outgoing", True)
    assert get_outcome(forfeit_balance(chitra, 50)) == "account_frozen"
