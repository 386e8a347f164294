import pytest

from api_server.funding.rails.bank import batches
from payzer.mock_providers.rails.sample_numbers import derive_account_number
from tests.support.backoffice import apply_proposal
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    add_card,
    create_debt,
    create_deposit,
    create_withdrawal,
    find_audit_violations,
    get_used_minor,
    request_deposit,
    request_withdrawal,
)
from tests.support.harness import PIN, UserClient, get_outcome, run_concurrently, wait_until


def change_phone(harness, person):
    """Give `person` a new number, and return the previous one."""
    previous_phone, person.phone = person.phone, harness.generate_phone()
    harness.run_sql("UPDATE users SET phone = %s WHERE id = %s", person.phone, person.id)
    return previous_phone


def register_phone(harness, phone):
    person = UserClient(harness.stack.api_url, harness.contract)
    person.sign_up(harness.sandbox, phone, "Next Holder", PIN)
    person.id, person.phone, person.currency = person.tokens["user"]["id"], phone, "USD"
    person.name, person.card_id = "Next Holder", person.list_cards()[0]["id"]
    harness.credit_test_funds(person, 200_000)
    return person


def close_account(person):
    person.request_json("POST", "/v1/users/me/close", {"pin": PIN})


def settle_withdrawal(person, amount_minor):
    """Withdraw to a new bank account, settle it, and return the account's number."""
    add_bank_account(person)
    withdrawal = create_withdrawal(person, amount_minor)
    batches.open_batches()
    MockBankAccount().import_movement(-amount_minor, withdrawal.reference)
    return derive_account_number(person.id)


def is_under_review(person):
    return person.request_json("GET", "/v1/account-review")["is_under_review"]


def clear_first_link(harness, person):
    (link,) = harness.run_sql(
        "SELECT min(id) AS id FROM account_links WHERE user_id = %s", person.id
    )
    apply_proposal(harness, "clear_account_link", link_id=link.id)


@pytest.fixture
def successor(harness, ada, ben):
    """The next holder of a number that Ben had before he incurred a debt."""
    previous_phone = change_phone(harness, ben)
    create_debt(ben, ada, 3000)
    return register_phone(harness, previous_phone)


def test_past_number_of_debtor_blocks_sending_and_card_deposits(ada, successor):
    add_bank_account(successor)
    add_card(successor)
    responses = (
        successor.pay(ada, 1),
        request_withdrawal(successor, 1),
        request_deposit(successor, 100, "moov"),
    )
    assert [get_outcome(response) for response in responses] == ["account_under_review"] * 3


def test_account_under_review_can_receive_and_is_notified(harness, ada, successor):
    assert ada.pay(successor, 100).ok
    assert wait_until(lambda: any("under review" in text for text in harness.list_sms(successor)))


def test_chargeback_on_closed_account_puts_earlier_successor_under_review(harness, ben):
    transfer, account = create_deposit(ben, 5000), MockBankAccount()
    account.import_movement(5000, transfer.reference)
    settle_withdrawal(ben, 5000)
    previous_phone = change_phone(harness, ben)
    close_account(ben)
    successor = register_phone(harness, previous_phone)
    account.import_movement(-5000, transfer.reference)
    harness.run_job("refresh_account_links")
    assert is_under_review(successor)


def test_card_of_debtor_starts_review(harness, ada, ben, card_number):
    card = add_card(ben, card_number)
    ben.request_json("DELETE", f"/v1/payment-methods/{card['id']}")
    create_debt(ben, ada, 3000)
    person = harness.create_user()
    add_card(person, card_number)
    assert is_under_review(person)


def test_payout_account_of_debtor_starts_review(harness, ada, ben):
    harness.credit_test_funds(ben, 100)
    number = settle_withdrawal(ben, 100)
    create_debt(ben, ada, 3000)
    person = harness.create_user()
    add_bank_account(person, account_number=f"0{number}", holder_name="Another Name")
    assert is_under_review(person)


def test_debtor_cannot_start_review_by_paying_into_strangers_account(harness, ada, ben):
    add_bank_account(ada, account_number=derive_account_number(ben.id))
    harness.credit_test_funds(ben, 100)
    settle_withdrawal(ben, 100)
    create_debt(ben, ada, 3000)
    harness.run_job("refresh_account_links")
    assert not is_under_review(ada)


def test_bank_account_that_debtor_never_used_starts_no_review(ada, ben):
    add_bank_account(ben)
    create_debt(ben, ada, 3000)
    add_bank_account(ada, account_number=derive_account_number(ben.id))
    assert not is_under_review(ada)


def test_repaying_debt_ends_review(harness, ben, successor):
    MockBankAccount().import_movement(3000, create_deposit(ben, 3000).reference)
    harness.run_job("refresh_account_links")
    assert not is_under_review(successor)


def test_writing_off_debt_does_not_end_review(harness, ben, successor):
    (debt,) = ben.request_json("GET", "/v1/debts")["data"]
    apply_proposal(harness, "write_off_debt", debt_id=debt["id"])
    harness.run_job("refresh_account_links")
    assert is_under_review(successor)


def test_cleared_holder_of_recycled_number_gets_full_allowance(harness, ada, successor):
    assert successor.request_json("POST", "/v1/account-review")["requested_at"]
    clear_first_link(harness, successor)
    harness.run_job("refresh_account_links")
    assert successor.pay(ada, 100_000, pin=PIN).ok


def test_cleared_account_returns_to_review_for_another_identifier(
    harness, ben, successor, card_number
):
    clear_first_link(harness, successor)
    add_card(ben, card_number)
    add_card(successor, card_number)
    assert is_under_review(successor)


def test_purging_debtor_deletes_fingerprints_and_ends_review(harness, ada, ben, card_number):
    add_card(ben, card_number)
    create_debt(ben, ada, 3000)
    apply_proposal(
        harness, "write_off_debt", debt_id=ben.request_json("GET", "/v1/debts")["data"][0]["id"]
    )
    close_account(ben)
    person = harness.create_user()
    add_card(person, card_number)
    assert is_under_review(person)
    harness.run_sql("UPDATE users SET closed_at = now() - interval '6 years' WHERE id = %s", ben.id)
    harness.run_job("purge_closed_accounts")
    harness.run_job("refresh_account_links")
    assert harness.run_sql("SELECT 1 FROM payment_fingerprints WHERE user_id = %s", ben.id) == []
    assert not is_under_review(person)


def test_review_request_without_link_is_rejected(ben):
    assert get_outcome(ben.post("/v1/account-review")) == "nothing_to_review"


def test_past_number_inherits_earlier_sending_only(harness, ada, ben):
    ada.pay(ben, 30_000)
    successor = register_phone(harness, change_phone(harness, ada))
    ada.pay(ben, 5000)
    assert get_used_minor(successor) == {"day": 30_000, "month": 30_000}


def test_past_number_of_account_that_only_converted_inherits_limits(harness, ada):
    card_id = ada.request_json("POST", "/v1/cards", {"currency": "EUR"})["id"]
    order = {"to_card_id": card_id, "amount_minor": 1000, "currency": "USD"}
    ada.request_json(
        "POST", "/v1/transfers", {"quote_id": ada.request_json("POST", "/v1/quotes", order)["id"]}
    )
    successor = register_phone(harness, change_phone(harness, ada))
    assert successor.request_json("GET", "/v1/account-review")["inherits_limits"]


def test_account_linked_by_number_and_card_inherits_sending_once(harness, ada, ben, card_number):
    add_card(ada, card_number)
    ada.pay(ben, 30_000)
    successor = register_phone(harness, change_phone(harness, ada))
    add_card(successor, card_number)
    assert get_outcome(successor.pay(ben, 70_001, pin=PIN)) == "daily_limit_exceeded"
    assert successor.pay(ben, 70_000, pin=PIN).ok


def test_payout_account_of_closed_account_inherits_sending(ada, ben):
    number = settle_withdrawal(ada, 40_000)
    close_account(ada)
    add_bank_account(ben, account_number=number)
    assert get_used_minor(ben)["day"] == 40_000


def test_adding_bank_account_of_open_account_reveals_no_sending(ada, ben):
    add_bank_account(ben, account_number=settle_withdrawal(ada, 40_000))
    assert get_used_minor(ben)["day"] == 0


def test_withdrawals_to_shared_account_wait_for_review_above_one_allowance(harness):
    people = [harness.create_user(100_000) for _ in range(4)]
    for person in people:
        add_bank_account(person, account_number=derive_account_number(people[0].id))
    withdrawals = run_concurrently(
        lambda person=person: create_withdrawal(person, 50_000) for person in people
    )
    batches.open_batches()
    is_waiting = [withdrawal.fetch_current()["can_cancel"] for withdrawal in withdrawals]
    assert (sum(is_waiting), is_waiting) == (2, [is_under_review(person) for person in people])


@pytest.fixture
def shared_withdrawals(harness):
    """A stranger's withdrawals of 1 and 99,999 to one account, then its holder's of 50,000."""
    stranger, holder = harness.create_user(100_000), harness.create_user(100_000)
    for person in (holder, stranger):
        add_bank_account(person, account_number=derive_account_number(holder.id))
    orders = (stranger, 1), (stranger, 99_999), (holder, 50_000)
    withdrawals = [create_withdrawal(*order) for order in orders]
    assert is_under_review(holder)
    return withdrawals


@pytest.mark.parametrize(("cancelled_index", "expected"), [(0, True), (1, False), (2, True)])
def test_shared_payout_review_ends_only_if_other_users_cancel_the_excess(
    harness, shared_withdrawals, cancelled_index, expected
):
    cancelled = shared_withdrawals[cancelled_index]
    cancelled.person.request_json("POST", f"{cancelled.path}/cancel")
    harness.run_job("refresh_account_links")
    assert is_under_review(shared_withdrawals[-1].person) is expected


def test_audit_detects_link_without_restriction(harness, successor):
    tampering = "UPDATE users SET has_link_review = false WHERE id = %s"
    assert "differ from their open links" in find_audit_violations(harness, tampering, successor.id)
