"""Money that has no open card to go to is offset against its owner's debts."""

import pytest

from api_server.funding.rails.bank import batches
from tests.support.accounts import close_account
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    add_card,
    create_deposit,
    create_withdrawal,
    update_moov_transfer,
)
from tests.support.harness import wait_until


def get_debt_and_suspense_minor(harness, person):
    (totals,) = harness.run_sql(
        """SELECT
        (SELECT coalesce(sum(outstanding_minor), 0) FROM debts WHERE user_id = %s) AS debt,
        (SELECT coalesce(sum(open_minor), 0) FROM suspense s JOIN fundings f ON f.id = s.funding_id
        WHERE f.user_id = %s) AS suspense""",
        person.id,
        person.id,
    )
    return tuple(totals)


def test_dispute_won_after_closing_repays_the_debt(harness, ada, ben):
    add_card(ben)
    deposit = create_deposit(ben, 5000, "moov")
    deposit.wait_for_status("settled", held_minor=0)
    ben.pay(ada, 5000)
    assert close_account(ben).ok
    update_moov_transfer(harness, deposit, dispute="response-needed")
    wait_until(lambda: get_debt_and_suspense_minor(harness, ben) == (5000, 0))
    update_moov_transfer(harness, deposit, dispute="won")
    wait_until(lambda: get_debt_and_suspense_minor(harness, ben) != (5000, 0))
    assert get_debt_and_suspense_minor(harness, ben) == (0, 0)


@pytest.mark.parametrize("is_recall_first", [True, False])
@pytest.mark.parametrize(("withdrawn_minor", "expected"), [(2000, (1000, 0)), (4000, (0, 1000))])
def test_closed_accounts_recall_and_returned_withdrawal_offset_in_either_order(
    harness, ada, ben, is_recall_first, withdrawn_minor, expected
):
    account, deposit = MockBankAccount(), create_deposit(ben, 3000)
    account.import_movement(3000, deposit.reference)
    ada.pay(ben, 2000)
    add_bank_account(ben)
    withdrawal = create_withdrawal(ben, withdrawn_minor)
    batches.open_batches()
    account.import_movement(-withdrawn_minor, withdrawal.reference)
    ben.pay(ada, 5000 - withdrawn_minor)
    assert close_account(ben).ok
    movements = [(-3000, deposit.reference), (withdrawn_minor, withdrawal.reference)]
    for movement in movements if is_recall_first else reversed(movements):
        assert account.import_movement(*movement) == {"return": 1}
    assert get_debt_and_suspense_minor(harness, ben) == expected


def test_deposit_after_closing_the_card_repays_the_debt(harness, ada, ben):
    account, deposit = MockBankAccount(), create_deposit(ben, 3000)
    account.import_movement(3000, deposit.reference)
    ben.pay(ada, 3000)
    ben.request_json("POST", "/v1/cards", {"currency": "EUR"})
    assert ben.request("DELETE", f"/v1/cards/{ben.card_id}").ok
    account.import_movement(-3000, deposit.reference)
    assert account.import_movement(4000, deposit.reference) == {"deposit": 1}
    assert get_debt_and_suspense_minor(harness, ben) == (0, 1000)
