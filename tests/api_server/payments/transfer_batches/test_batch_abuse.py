"""A batch cannot enumerate numbers, measure a balance, bypass a rate limit or hoard locks."""

import psycopg
import pytest

from tests.support.harness import get_outcome
from tests.support.transfer_batches import build_transfer, list_outcomes, send_batch

BALANCE_CAP_MINOR = 1_000_000


@pytest.fixture(scope="module")
def limited_url(running_harness):
    """An API that allows 6 look-ups an hour, and 3 batches and 500 transfers a minute."""
    with running_harness.start_api(rate_limit_factor=0.1, payment_lock_timeout_seconds=0) as url:
        yield url


def generate_unregistered_transfers(harness, count):
    return [build_transfer(harness.generate_phone()) for _ in range(count)]


def test_new_numbers_past_the_lookup_limit_disclose_nothing(harness, ada, ben, limited_url):
    transfers = build_transfer(ben.phone), *generate_unregistered_transfers(harness, 6)
    response = send_batch(ada.clone_for_url(limited_url), *transfers)
    assert (get_outcome(response), ben.get_balance()) == ("rate_limited", 0)


def test_numbers_of_contacts_are_not_lookups(harness, ada, limited_url):
    employees = [harness.create_user() for _ in range(7)]
    send_batch(ada, *(build_transfer(employee.id) for employee in employees))
    transfers = (build_transfer(employee.phone) for employee in employees)
    assert send_batch(ada.clone_for_url(limited_url), *transfers).json()["completed_count"] == 7


def test_contacts_number_cannot_be_guessed_after_the_lookup_limit(harness, ada, ben, limited_url):
    send_batch(ada, build_transfer(ben.id))
    payer = ada.clone_for_url(limited_url)
    send_batch(payer, *generate_unregistered_transfers(harness, 6))
    response = send_batch(payer, build_transfer(ben.phone))
    assert "look-ups of new numbers" in response.json()["detail"]


def test_each_transfer_counts_towards_the_rate_limit(ada, ben, limited_url):
    response = send_batch(ada.clone_for_url(limited_url), *[build_transfer(ben.id, 1)] * 501)
    assert (get_outcome(response), ben.get_balance()) == ("rate_limited", 0)


def test_invalid_batches_count_towards_the_rate_limit(ada, limited_url):
    outcomes = [get_outcome(send_batch(ada.clone_for_url(limited_url))) for _ in range(4)]
    assert outcomes == [*["invalid_request"] * 3, "rate_limited"]


def test_all_or_nothing_results_do_not_depend_on_the_exact_balance(harness, ada):
    for headroom_minor in (1, 10_000, 99_999):
        recipient = harness.create_user(BALANCE_CAP_MINOR - headroom_minor)
        for amount in (1, 10_000, 20_000):
            response = send_batch(ada, build_transfer(recipient.id, amount), all_or_nothing=True)
            assert list_outcomes(response) == ["recipient_unavailable"]
        assert get_outcome(ada.pay(recipient, 1)) == 201


def test_all_or_nothing_pays_a_recipient_a_tenth_below_the_cap(harness, ada):
    recipient = harness.create_user(BALANCE_CAP_MINOR * 9 // 10)
    assert get_outcome(send_batch(ada, build_transfer(recipient.id), all_or_nothing=True)) == 201


def test_repeated_recipient_needs_a_further_tenth(harness, ada):
    transfers = [build_transfer(harness.create_user(BALANCE_CAP_MINOR * 9 // 10).id)] * 2
    response = send_batch(ada, *transfers, all_or_nothing=True)
    assert list_outcomes(response) == ["recipient_unavailable"] * 2


def test_cap_rejection_in_a_batch_rejects_every_later_amount(harness, ada):
    recipient = harness.create_user(BALANCE_CAP_MINOR - 10_000)
    response = send_batch(ada, *(build_transfer(recipient.id, n) for n in (10_001, 10_000, 1)))
    assert list_outcomes(response) == ["recipient_unavailable"] * 3
    assert get_outcome(ada.pay(recipient, 1)) == "recipient_unavailable"


def test_locked_recipient_gives_account_busy(harness, ada, ben, limited_url):
    with harness.stack.connect_as_owner() as connection, connection.transaction():
        connection.execute("SELECT core.lock_users(%s)", (ben.id,))
        response = send_batch(ada.clone_for_url(limited_url), build_transfer(ben.id))
    assert get_outcome(response) == "account_busy"


def test_locking_stops_at_the_deadline(harness, ada):
    with pytest.raises(psycopg.Error) as error:
        harness.run_sql("SELECT core.lock_users_with_deadline(ARRAY[%s::uuid], '0')", ada.id)
    assert error.value.diag.constraint_name == "account_busy"
