from datetime import UTC, datetime, timedelta

import pytest

from api_server.funding.float_coverage import get_float_coverage
from api_server.funding.settings import FundingSettings
from shared.settings import SettingsError
from tests.support.backoffice import approve_pending
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    add_card,
    create_deposit,
    find_audit_violations,
    make_holds_due,
    request_deposit,
    request_withdrawal,
    update_moov_transfer,
)
from tests.support.harness import PIN, get_outcome, run_concurrently, wait_until

DAY_SECONDS = 86_400


def test_settled_card_deposit_cannot_be_withdrawn_or_sent(ada, ben, held_deposit):
    add_bank_account(ben)
    assert ben.get_balance() == 0
    assert (
        get_outcome(request_withdrawal(ben, 1))
        == get_outcome(ben.pay(ada, 1))
        == "insufficient_funds"
    )


def test_deposit_and_hold_list_show_release_time(ben, held_deposit):
    current = held_deposit.fetch_current()
    (hold,) = ben.request_json("GET", "/v1/holds")["data"]
    remaining = datetime.fromisoformat(current["release_at"]) - datetime.now(UTC)
    assert timedelta(days=6.9) < remaining < timedelta(days=7)
    assert (current["held_minor"], held_deposit.hold_seconds) == (5000, 7 * DAY_SECONDS)
    assert (hold["amount_minor"], hold["release_at"]) == (5000, current["release_at"])


def test_hold_list_excludes_other_users(ada, held_deposit):
    assert ada.request_json("GET", "/v1/holds")["data"] == []


def test_settlement_sms_names_release_date(harness, ben, held_deposit):
    release_time = datetime.fromisoformat(held_deposit.fetch_current()["release_at"])
    expected = f"on hold until {release_time:%-d %b %Y %H:%M} UTC"
    assert wait_until(lambda: any(expected in text for text in harness.list_sms(ben)))


def test_due_hold_is_credited_and_sends_sms(harness, ben, held_deposit):
    make_holds_due(harness, ben)
    held_deposit.wait_for_status("settled", held_minor=0, release_at=None)
    assert [(row["type"], row["amount_minor"]) for row in ben.list_transactions()] == [
        ("deposit", 5000)
    ]
    assert wait_until(lambda: any("USD 50.00 has ended" in text for text in harness.list_sms(ben)))


def test_release_before_release_time_does_nothing(harness, ben, held_deposit):
    harness.run_sql("SELECT api.release_due_hold(id) FROM holds WHERE user_id = %s", ben.id)
    assert ben.get_balance() == 0


def test_concurrent_releases_credit_once(harness, ben, held_deposit):
    (hold,) = ben.request_json("GET", "/v1/holds")["data"]
    make_holds_due(harness, ben)

    def release_hold():
        with harness.stack.connect_as_owner() as connection:
            connection.execute("SELECT api.release_due_hold(%s)", (hold["id"],))

    run_concurrently([release_hold] * 4)
    assert ben.get_balance() == 5000


def test_approved_early_release_credits_card(harness, ben, held_deposit):
    (hold,) = ben.request_json("GET", "/v1/holds")["data"]
    proposed = harness.run_cli("review", "release-hold", hold["id"], "--reason", "Known customer")
    assert ben.get_balance() == 0
    approve_pending(harness, proposed)
    assert ben.get_balance() == 5000


def test_reversal_during_hold_leaves_other_money_and_no_debt(harness, ben, held_deposit):
    harness.credit_test_funds(ben, 700)
    update_moov_transfer(harness, held_deposit, status="reversed")
    held_deposit.wait_for_status("returned", held_minor=0)
    assert (ben.get_balance(), ben.request_json("GET", "/v1/debts")["data"]) == (700, [])


def test_won_dispute_keeps_original_release_time(harness, ben, held_deposit):
    release_at = held_deposit.fetch_current()["release_at"]
    update_moov_transfer(harness, held_deposit, dispute="response-needed", amount_minor=2000)
    held_deposit.wait_for_status("settled", held_minor=3000)
    update_moov_transfer(harness, held_deposit, dispute="won", amount_minor=2000)
    current = held_deposit.wait_for_status("settled", held_minor=5000)
    assert (current["release_at"], ben.get_balance()) == (release_at, 0)


def test_held_deposit_repays_debt_only_when_released(harness, ada, ben, held_deposit):
    transfer, account = create_deposit(ben, 2000), MockBankAccount()
    account.import_movement(2000, transfer.reference)
    ben.pay(ada, 2000)
    account.import_movement(-2000, transfer.reference)
    assert ben.request_json("GET", "/v1/limits")["in_debt"]
    make_holds_due(harness, ben)
    held_deposit.wait_for_status("settled", held_minor=0)
    assert (ben.get_balance(), ben.request_json("GET", "/v1/limits")["in_debt"]) == (3000, False)


def test_open_hold_prevents_closing(ben, held_deposit):
    assert get_outcome(ben.post("/v1/users/me/close", {"pin": PIN})) == "funding_unfinished"


def test_held_money_counts_towards_balance_cap(ben, held_deposit):
    assert get_outcome(request_deposit(ben, 995_001)) == "balance_limit_exceeded"
    assert request_deposit(ben, 995_000).ok


def test_reused_bank_reference_is_held_and_owed(harness, holding_api_url):
    def get_owed_minor():
        return next(row.owed_minor for row in get_float_coverage() if row.currency == "KWD")

    person = harness.create_user(country="KW")
    harness.run_sql("UPDATE users SET tier = 'business' WHERE id = %s", person.id)
    transfer, account = (
        create_deposit(person.clone_for_url(holding_api_url), 1000),
        MockBankAccount("KWD"),
    )
    # Exceeds any test funds that other tests converted, which offset what is owed.
    account.import_movement(90_000_000, transfer.reference)
    owed_minor = get_owed_minor()
    account.import_movement(2000, transfer.reference)
    assert (person.get_balance(), get_owed_minor() - owed_minor) == (0, 2000)


def test_rail_list_shows_hold_period_of_tier(harness, ben, holding_api_url):
    harness.run_sql("UPDATE users SET tier = 'verified' WHERE id = %s", ben.id)
    rails = ben.clone_for_url(holding_api_url).request_json("GET", "/v1/rails")["data"]
    periods = {rail["rail"]: rail["hold_seconds"] for rail in rails}
    assert periods == {"bank": 0, "crypto": 0, "moov": 5 * DAY_SECONDS}


@pytest.mark.parametrize(
    ("method_kind", "tier", "expected_seconds"),
    [
        ("card", "verified", 1),
        ("card", "business", 120),
        ("us_bank", "business", 10_800),
        ("us_bank", "custom", 7 * DAY_SECONDS),
    ],
)
def test_most_specific_hold_rule_applies(method_kind, tier, expected_seconds):
    rules = ["card:verified:1s", "card:*:2m", "moov:business:3h"]
    settings = FundingSettings(10, rules, [], 30)
    assert settings.get_hold_seconds("moov", method_kind, tier) == expected_seconds


@pytest.mark.parametrize("rule", ["moov:7d", "ach:*:7d", "moov:*:7", "moov:*:-1d", "moov:*:366d"])
def test_invalid_hold_rule_names_its_setting(rule):
    with pytest.raises(SettingsError, match="PAYZER_DEPOSIT_HOLDS"):
        FundingSettings(10, [rule], [], 30)


def test_audit_detects_hold_that_differs_from_ledger(harness, ben, held_deposit):
    tampering = "UPDATE holds SET held_minor = 1 WHERE user_id = %s"
    assert "differ from the ledger" in find_audit_violations(harness, tampering, ben.id)


def test_audit_detects_release_before_release_time(harness, ben, held_deposit):
    tampering = "SELECT core.release_hold(h) FROM holds h WHERE user_id = %s"
    assert "before its release time" in find_audit_violations(harness, tampering, ben.id)


def test_new_account_cap_counts_concurrent_deposits(ben):
    add_card(ben)
    responses = run_concurrently([lambda: request_deposit(ben, 30_000, "moov")] * 5)
    rejected = [response.json() for response in responses if not response.ok]
    assert [problem["code"] for problem in rejected] == ["deposit_limit_exceeded"] * 2
    assert "USD 100.00 is left" in rejected[0]["detail"]


def test_new_account_cap_excludes_bank_transfers_and_failed_deposits(ben):
    add_card(ben)
    create_deposit(ben, 200_000)
    create_deposit(ben, 90_901, "moov").wait_for_status("failed")
    assert request_deposit(ben, 100_000, "moov").ok


def test_new_account_cap_is_shared_by_accounts_with_same_card(ada, ben, card_number):
    add_card(ada, card_number)
    add_card(ben, card_number)
    create_deposit(ada, 60_000, "moov")
    assert get_outcome(request_deposit(ben, 40_001, "moov")) == "deposit_limit_exceeded"


def test_new_account_cap_ends_after_first_deposit_has_aged(harness, ben):
    add_card(ben)
    harness.run_sql("UPDATE users SET created_at = now() - interval '1 year' WHERE id = %s", ben.id)
    first = create_deposit(ben, 1000, "moov")
    first.wait_for_status("settled")
    assert get_outcome(request_deposit(ben, 200_000, "moov")) == "deposit_limit_exceeded"
    harness.run_sql(
        "UPDATE fundings SET created_at = now() - interval '31 days' WHERE id = %s", first.id
    )
    assert request_deposit(ben, 200_000, "moov").ok
