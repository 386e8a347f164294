from collections import Counter

import pytest

from tests.support.accounts import set_frozen
from tests.support.backoffice import approve_pending
from tests.support.harness import PIN, get_outcome, run_concurrently


@pytest.fixture
def funded_user(harness):
    return harness.create_user(900_000)


def get_remaining_limits(user):
    limits = user.request_json("GET", "/v1/limits")
    return {name: limits[name]["left_minor"] for name in ("day", "month", "balance", "without_pin")}


def backdate_entries(harness, user, interval):
    """Entries are append-only, so this disables triggers as the superuser."""
    with harness.stack.connect_as_owner() as owner:
        owner.execute("SET session_replication_role = replica")
        owner.execute(
            "UPDATE ledger_entries SET created_at = created_at - %s::interval "
            "WHERE user_number = core.get_user_number(%s)",
            (interval, user.id),
        )
    harness.reset_hash_chain()


def test_limits_report_default_caps_minus_usage(ada, ben):
    ada.pay(ben, 1000)
    assert get_remaining_limits(ada) == {
        "day": 99_000,
        "month": 499_000,
        "balance": 961_000,
        "without_pin": 49_000,
    }


def test_payment_over_pin_threshold_requires_pin_and_resets_usage(funded_user, ben):
    assert funded_user.pay(ben, 50_000).ok
    assert get_outcome(funded_user.pay(ben, 1, key="k")) == "pin_required"
    assert funded_user.pay(ben, 1, key="k", pin=PIN).ok
    assert get_remaining_limits(funded_user)["without_pin"] == 50_000
    assert funded_user.pay(ben, 100).ok


def test_concurrent_payments_from_two_cards_respect_daily_limit(harness, funded_user, ben):
    second_card_id = funded_user.request_json("POST", "/v1/cards", {"currency": "USD"})["id"]
    move = {"to_card_id": second_card_id, "amount_minor": 400_000, "currency": "USD"}
    assert funded_user.post("/v1/transfers", move).ok
    cards = [funded_user.card_id, second_card_id] * 25
    responses = run_concurrently(
        lambda card_id=card_id: funded_user.pay(ben, 3000, pin=PIN, card_id=card_id)
        for card_id in cards
    )
    assert Counter(map(get_outcome, responses)) == {201: 33, "daily_limit_exceeded": 17}
    assert get_outcome(funded_user.pay(ben, 1001)) == "daily_limit_exceeded"
    assert funded_user.pay(ben, 1000).ok


def test_payment_over_cap_returns_payment_limit_exceeded(funded_user, ben):
    assert get_outcome(funded_user.pay(ben, 100_001, pin=PIN)) == "payment_limit_exceeded"


def test_usage_expires_from_rolling_windows(harness, funded_user, ben):
    for _ in range(5):
        assert funded_user.pay(ben, 100_000, pin=PIN).ok
        backdate_entries(harness, funded_user, "23 hours 59 minutes")
        assert get_outcome(funded_user.pay(ben, 1)) == "daily_limit_exceeded"
        backdate_entries(harness, funded_user, "2 minutes")
    assert get_outcome(funded_user.pay(ben, 1)) == "monthly_limit_exceeded"
    backdate_entries(harness, funded_user, "25 days")
    assert get_remaining_limits(funded_user)["month"] == 100_000
    assert funded_user.pay(ben, 1).ok


def test_reregistered_number_inherits_usage(harness, ben):
    user = harness.create_user(90_000)
    assert user.pay(ben, 90_000, pin=PIN).ok
    for _ in range(2):
        user.request_json("POST", "/v1/users/me/close", {"pin": PIN})
        user.sign_up(harness.sandbox, user.phone, "Again", PIN)
    harness.credit_test_funds(user, 20_000)
    assert get_outcome(user.pay(ben, 10_001)) == "daily_limit_exceeded"
    backdate_entries(harness, user, "25 hours")
    assert user.pay(ben, 10_001).ok
    assert get_remaining_limits(user)["month"] == 399_999


def test_closed_number_digest_is_cleared_after_30_days(harness, ben):
    user = harness.create_user(100)
    assert user.pay(ben, 100).ok
    user.request_json("POST", "/v1/users/me/close", {"pin": PIN})
    digest_query = "SELECT 1 FROM users WHERE id = %s AND closed_number_digest IS NOT NULL"
    assert harness.run_sql(digest_query, user.id)
    harness.run_sql(
        "UPDATE users SET closed_at = now() - interval '31 days' WHERE id = %s", user.id
    )
    harness.run_job("forget_closed_numbers")
    assert not harness.run_sql(digest_query, user.id)


def test_concurrent_payers_cannot_exceed_balance_cap(harness):
    recipient, payers = harness.create_user(999_000), [harness.create_user(1000) for _ in range(10)]
    responses = run_concurrently(
        [lambda payer=payer: payer.pay(recipient, 100) for payer in payers] * 5
    )
    assert Counter(map(get_outcome, responses)) == {201: 10, "recipient_unavailable": 40}
    assert recipient.get_balance() == 1_000_000


def test_foreign_currency_usage_is_valued_in_base_currency(harness):
    payer, payee = harness.create_user(200_000, "JP"), harness.create_user(country="JP")
    assert get_outcome(payer.pay(payee, 150_100, pin=PIN)) == "payment_limit_exceeded"
    assert payer.pay(payee, 149_900, pin=PIN).ok
    assert get_remaining_limits(payer)["day"] == 66


def test_approved_tier_definition_and_assignment_apply_caps(harness, funded_user, ben):
    caps = ["--payment=2000", "--day=3000", "--month=none", "--balance=none", "--pin-after=none"]
    approve_pending(harness, harness.run_cli("tiers", "define", "trusted", *caps))
    approve_pending(
        harness, harness.run_cli("tiers", "assign", f"00 {funded_user.phone[1:]}", "trusted")
    )
    assert harness.run_sql("SELECT 1 FROM staff_log WHERE action = 'tiers define'")
    assert funded_user.pay(ben, 200_000).ok
    assert get_remaining_limits(funded_user) == {
        "day": 100_000,
        "month": None,
        "balance": None,
        "without_pin": None,
    }


def test_outgoing_freeze_rejects_only_outgoing_payments(harness, ada, ben):
    ada.pay(ben, 10)
    set_frozen(harness, ada, "outgoing", True)
    assert (get_outcome(ada.pay(ben, 1)), get_outcome(ben.pay(ada, 1))) == ("account_frozen", 201)


def test_incoming_freeze_rejects_only_incoming_payments(harness, ada, ben):
    ada.pay(ben, 10)
    set_frozen(harness, ada, "incoming", True)
    assert (get_outcome(ada.pay(ben, 1)), get_outcome(ben.pay(ada, 1))) == (
        201,
        "recipient_unavailable",
    )


def test_kill_switch_rejects_new_payments_but_not_replays(harness, ada, ben):
    before = ada.pay(ben, 1, key="k")
    assert "payments" in harness.run_cli("switches", "stop", "Payments", "--reason=drill").stdout
    try:
        assert get_outcome(ada.pay(ben, 1)) == "payments_stopped"
        assert ada.pay(ben, 1, key="k").text == before.text
    finally:
        harness.run_sql("DELETE FROM stop_switches WHERE name = 'payments'")
    assert ada.pay(ben, 1).ok
