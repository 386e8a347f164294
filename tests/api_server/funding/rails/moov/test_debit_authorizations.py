import pytest

from api_server.ledger.limits import controls
from tests.support.funding import (
    add_card,
    add_us_bank,
    authorize_debits,
    create_deposit,
    list_moov_transfers,
    request_deposit,
    request_withdrawal,
    run_funding_check,
    simulate_outage,
)
from tests.support.harness import PIN, get_outcome


@pytest.fixture
def method(ada):
    return add_us_bank(ada, is_authorized=False)


def get_path(method):
    return f"/v1/payment-methods/{method['id']}/debit-authorization"


def list_authorizations(harness, person):
    return harness.run_sql("SELECT * FROM ach_authorizations WHERE user_id = %s", person.id)


def test_ach_deposit_without_authorization_is_rejected(ada, method):
    assert get_outcome(request_deposit(ada, 1000, "moov")) == "debit_authorization_required"
    assert ada.request_json("GET", "/v1/deposits")["data"] == []


def test_withdrawal_needs_no_authorization(ada, method):
    assert get_outcome(request_withdrawal(ada, 1000)) == 201


def test_accepting_twice_stores_one_record_of_terms_and_address(harness, ada, method):
    terms = ada.request_json("GET", get_path(method))["terms"]
    assert authorize_debits(ada, method) == authorize_debits(ada, method)
    (stored,) = list_authorizations(harness, ada)
    assert (stored.terms, stored.ip_address) == (terms, "127.0.0.1")
    assert f"ending in {method['last_digits']}" in terms


def test_digest_of_other_terms_is_rejected(ada, method):
    response = ada.request("PUT", get_path(method), {"terms_digest": "0" * 64})
    assert get_outcome(response) == "authorization_terms_changed"


def test_card_has_no_authorization(ada):
    assert get_outcome(ada.get(get_path(add_card(ada)))) == "payment_method_unfit"


def test_authorized_debit_is_sent_with_web_sec_code(harness, ada, method):
    authorize_debits(ada, method)
    funding = create_deposit(ada, 1000, "moov")
    funding.wait_for_status("settled")
    assert list_moov_transfers(harness, funding)[0]["source"]["achDetails"]["secCode"] == "WEB"


def test_deposit_after_revocation_is_rejected(ada, method):
    authorize_debits(ada, method)
    ada.request_json("DELETE", get_path(method))
    assert get_outcome(request_deposit(ada, 1000, "moov")) == "debit_authorization_required"


def test_revocation_fails_deposit_that_is_not_yet_sent(harness, ada, method):
    authorize_debits(ada, method)
    with simulate_outage(harness, "moov", 429):
        funding = create_deposit(ada, 1000, "moov")
        controls.set_kill_switch("rail moov", "")
        run_funding_check(harness, funding)
    try:
        ada.request_json("DELETE", get_path(method))
    finally:
        harness.run_sql("DELETE FROM stop_switches")
    funding.wait_for_status("failed", reason="authorization_revoked")
    assert list_moov_transfers(harness, funding) == []


def test_proof_of_authorization_outlives_method(harness, ada, method):
    terms = authorize_debits(ada, method)["terms"]
    funding = create_deposit(ada, 1000, "moov")
    funding.wait_for_status("settled")
    ada.request_json("DELETE", f"/v1/payment-methods/{method['id']}")
    proof = harness.run_cli("ach-authorization", funding.reference).stdout
    assert f"terms: {terms}" in proof
    assert "revoked_at: 20" in proof


@pytest.mark.parametrize(("age", "expected_count"), [("23 months", 1), ("25 months", 0)])
def test_authorization_is_purged_two_years_after_closing(harness, ben, age, expected_count):
    add_us_bank(ben)
    ben.request_json("POST", "/v1/users/me/close", {"pin": PIN})
    backdate = "UPDATE ach_authorizations SET revoked_at = revoked_at - %s::interval"
    harness.run_sql(f"{backdate} WHERE user_id = %s", age, ben.id)
    harness.run_job("purge_ach_authorizations")
    assert len(list_authorizations(harness, ben)) == expected_count


def test_export_includes_authorizations(ada, method):
    terms = authorize_debits(ada, method)["terms"]
    exported = ada.request_json("GET", "/v1/users/me/export")["debit_authorizations"]
    assert [authorization["terms"] for authorization in exported] == [terms]
