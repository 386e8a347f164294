"""Payments cannot be used to enumerate accounts or to measure a balance."""

import pytest

from tests.support.harness import get_outcome, run_concurrently

BALANCE_CAP_MINOR = 1_000_000


@pytest.fixture
def recipient(harness):
    """A user who is USD 100.00 below the balance cap."""
    return harness.create_user(BALANCE_CAP_MINOR - 10_000)


def test_rejected_payer_is_rejected_for_every_amount(ada, recipient):
    outcomes = {get_outcome(ada.pay(recipient, amount)) for amount in (20_000, 10_001, 10_000, 1)}
    assert outcomes == {"recipient_unavailable"}


def test_concurrent_probes_record_one_rejection(harness, ada, recipient):
    run_concurrently([lambda: ada.pay(recipient, 20_000)] * 5)
    query = "SELECT payer_id FROM balance_cap_rejections WHERE recipient_id = %s"
    assert harness.run_sql(query, recipient.id) == [(ada.id,)]


def test_rejection_does_not_affect_other_payers(harness, ada, recipient):
    ada.pay(recipient, 20_000)
    assert get_outcome(harness.create_user(10_000).pay(recipient, 10_000)) == 201


def test_rejection_expires(harness, ada, recipient):
    ada.pay(recipient, 20_000)
    harness.run_sql(
        "UPDATE balance_cap_rejections SET expires_at = now() WHERE payer_id = %s", ada.id
    )
    assert get_outcome(ada.pay(recipient, 1)) == 201


def test_rejected_payer_can_pay_the_recipients_request(ada, recipient):
    ada.pay(recipient, 20_000)
    payload = {"from": ada.id, "amount_minor": 5, "currency": "USD"}
    request_id = recipient.request_json("POST", "/v1/requests", payload)["id"]
    assert get_outcome(ada.post(f"/v1/requests/{request_id}/pay")) == 200


def test_fourth_probing_account_is_checked_against_the_rounded_balance(harness, ada, recipient):
    for amount_minor in (40_000, 30_000, 20_000):
        harness.create_user(amount_minor).pay(recipient, amount_minor)
    assert get_outcome(ada.pay(recipient, 10_000)) == "recipient_unavailable"


def test_payments_by_number_consume_the_lookup_limit(harness, ada):
    recipients = [harness.create_user() for _ in range(4)]
    # A factor of 0.05 allows three new numbers an hour.
    with harness.start_api(rate_limit_factor=0.05) as url:
        payer = ada.clone_for_url(url)
        assert [get_outcome(payer.pay(user, 1)) for user in recipients] == [201] * 3 + [
            "rate_limited"
        ]
        assert get_outcome(payer.pay(recipients[0], 1)) == 201
        history_filter = {"with": recipients[3].phone}
        assert get_outcome(payer.get("/v1/transactions", **history_filter)) == "rate_limited"


def test_lookup_limit_holds_while_redis_is_down(harness, ada, ben):
    with harness.start_api(rate_limit_factor=0.05) as url, harness.stop_process("redis"):
        payer = ada.clone_for_url(url)
        outcomes = [get_outcome(payer.pay(ben, 1, to=harness.generate_phone())) for _ in range(7)]
    # Seven attempts exceed the limit of three even if an hour boundary falls among them.
    assert outcomes[:3] == ["recipient_not_found"] * 3
    assert "rate_limited" in outcomes
