import pytest

from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from tests.support.funding import (
    add_card,
    add_us_bank,
    create_deposit,
    find_breaks_about,
    run_funding_check,
    update_moov_transfer,
)
from tests.support.harness import wait_until
from tests.support.polling import end_polling


@pytest.fixture
def card_deposit(ben):
    add_card(ben)
    funding = create_deposit(ben, 5000, "moov")
    funding.wait_for_status("settled", held_minor=0)
    return funding


def get_method_status(person):
    return person.request_json("GET", "/v1/payment-methods")["data"][0]["status"]


@pytest.mark.parametrize("disputed_minor", [2000, 5000])
def test_balance_follows_dispute_that_is_won_then_lost(harness, ben, card_deposit, disputed_minor):
    for dispute_status in ("response-needed", "won", "lost", "won", "lost"):
        update_moov_transfer(
            harness, card_deposit, dispute=dispute_status, amount_minor=disputed_minor
        )
        net_minor = 5000 if dispute_status == "won" else 5000 - disputed_minor
        card_deposit.wait_for_status(
            "settled" if net_minor else "returned", settled_minor=net_minor, held_minor=0
        )
        assert ben.get_balance() == net_minor
    assert find_breaks_about(card_deposit.id) == []


def test_repeated_check_of_won_dispute_moves_no_money(harness, ben, card_deposit):
    update_moov_transfer(harness, card_deposit, dispute="lost", amount_minor=2000)
    card_deposit.wait_for_status("settled", settled_minor=3000)
    update_moov_transfer(harness, card_deposit, dispute="won", amount_minor=2000)
    card_deposit.wait_for_status("settled", settled_minor=5000, held_minor=0)
    history = ben.list_transactions()
    run_funding_check(harness, card_deposit)
    assert ben.list_transactions() == history


def test_closed_inquiry_disables_card_but_takes_no_money(harness, ben, card_deposit):
    update_moov_transfer(harness, card_deposit, dispute="closed")
    wait_until(lambda: get_method_status(ben) == "unusable")
    assert card_deposit.fetch_current()["settled_minor"] == 5000


@pytest.mark.parametrize(("return_code", "expected"), [("R10", "unusable"), ("R01", "ready")])
def test_only_unauthorized_ach_return_disables_bank_account(harness, ben, return_code, expected):
    add_us_bank(ben)
    funding = create_deposit(ben, 5000, "moov")
    funding.wait_for_status("settled")
    update_moov_transfer(harness, funding, status="reversed", return_code=return_code)
    funding.wait_for_status("returned", reason=f"ach_return_{return_code}")
    assert get_method_status(ben) == expected


@pytest.mark.parametrize("reversal", [{"dispute": "lost"}, {"status": "reversed"}], ids=str)
def test_reversal_without_webhook_after_polling_ended_is_debited(harness, ben, reversal):
    add_card(ben)
    funding = create_deposit(ben, 5000 + SimulatedOutcome.NO_WEBHOOK, "moov")
    funding.wait_for_status("settled", held_minor=0)
    end_polling(harness, funding)
    update_moov_transfer(harness, funding, **reversal)
    harness.run_job("find_moov_reversals")
    funding.wait_for_status("returned")
    assert ben.get_balance() == 0
