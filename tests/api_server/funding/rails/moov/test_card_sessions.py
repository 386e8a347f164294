from payzer.mock_providers.rails.sample_numbers import derive_card_number
from tests.support.funding import (
    add_card,
    add_us_bank,
    create_deposit,
    list_moov_transfers,
    store_card_at_moov,
    update_moov_transfer,
)
from tests.support.harness import get_outcome, wait_until

METHODS = "/v1/payment-methods"


def recover_cards(person):
    return person.request_json("POST", f"{METHODS}/card-sessions")["recovered_methods"]


def test_card_stored_only_at_moov_is_added_once_by_next_session(ben):
    store_card_at_moov(ben)
    recovered = recover_cards(ben)
    assert [method["last_digits"] for method in recovered] == [derive_card_number(ben.id)[-4:]]
    assert (recover_cards(ben), ben.request_json("GET", METHODS)["data"]) == ([], recovered)


def test_removed_card_is_not_recovered(ben):
    ben.request_json("DELETE", f"{METHODS}/{add_card(ben)['id']}")
    assert recover_cards(ben) == []


def test_disputed_card_is_disabled_at_moov_instead_of_recovered(harness, ada, ben):
    add_card(ben)
    funding = create_deposit(ben, 1000, "moov")
    funding.wait_for_status("settled")
    update_moov_transfer(harness, funding, dispute="lost")
    funding.wait_for_status("returned")
    card_id = store_card_at_moov(ada, derive_card_number(ben.id))
    assert recover_cards(ada) == []
    response = ada.post(METHODS, {"kind": "card", "provider_card_id": card_id})
    assert get_outcome(response) == "provider_refused"


def test_card_deposit_is_not_credited_while_only_authorized(harness, ben):
    add_card(ben)
    funding = create_deposit(ben, 1902, "moov")
    (transfer,) = wait_until(lambda: list_moov_transfers(harness, funding))
    assert transfer["source"]["cardDetails"]["status"] == "confirmed"
    assert (funding.fetch_current()["status"], ben.get_balance()) == ("pending", 0)


def test_missing_fingerprints_are_backfilled_from_moov(harness, ben):
    add_card(ben)
    add_us_bank(ben)
    query = "SELECT provider_fingerprint FROM payment_methods WHERE user_id = %s ORDER BY kind"
    expected = harness.run_sql(query, ben.id)
    assert [row.provider_fingerprint[:10] for row in expected] == ["moov:card:", "moov:bank:"]
    harness.run_sql(
        "UPDATE payment_methods SET provider_fingerprint = NULL WHERE user_id = %s", ben.id
    )
    harness.run_job("backfill_moov_fingerprints")
    assert harness.run_sql(query, ben.id) == expected
