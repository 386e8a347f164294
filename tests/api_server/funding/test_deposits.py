from stdnum import iso11649

from api_server.ledger.limits import controls
from tests.support.accounts import set_frozen
from tests.support.funding import MockBankAccount, create_deposit, request_deposit
from tests.support.harness import get_outcome, run_concurrently


def list_rails(person, **query):
    rails = person.get("/v1/rails", **query).json()["data"]
    return {rail["rail"]: (rail["can_withdraw"], rail["is_paused"]) for rail in rails}


def test_bank_deposit_returns_instructions_and_valid_reference(ben):
    deposit = create_deposit(ben, 5000)
    assert iso11649.is_valid(deposit.reference)
    assert deposit.instructions["holder_name"] == "Payzer Sandbox"
    assert (deposit.status, deposit.settled_minor, ben.get_balance()) == ("pending", 0, 0)


def test_deposit_read_equals_creation_response(ben):
    created = request_deposit(ben, 5000).json()
    assert ben.request_json("GET", f"/v1/deposits/{created['id']}") == created


def test_rail_list_defaults_to_card_currencies(ben):
    assert list_rails(ben) == {
        "bank": (True, False),
        "moov": (True, False),
        "crypto": (False, False),
    }


def test_kill_switch_pauses_rail(harness, ben):
    controls.set_kill_switch("rail crypto", "")
    try:
        assert list_rails(ben, currency="kes") == {"bank": (True, False), "crypto": (False, True)}
        assert get_outcome(request_deposit(ben, 1000, "crypto")) == "rail_stopped"
    finally:
        harness.run_sql("DELETE FROM stop_switches")


def test_concurrent_requests_with_one_key_create_one_deposit(ben):
    responses = run_concurrently([lambda: request_deposit(ben, 5912, "crypto", key="once")] * 6)
    assert len({(response.status_code, response.text) for response in responses}) == 1
    assert len(ben.request_json("GET", "/v1/deposits")["data"]) == 1


def test_pending_deposits_count_towards_balance_cap(ben):
    create_deposit(ben, 600_000)
    assert get_outcome(request_deposit(ben, 400_001)) == "balance_limit_exceeded"
    assert get_outcome(request_deposit(ben, 400_000)) == 201


def test_incoming_freeze_rejects_deposit(harness, ben):
    set_frozen(harness, ben, "incoming", True)
    assert get_outcome(request_deposit(ben, 1)) == "account_frozen"


def test_received_payment_is_credited_despite_cap_and_freeze(harness, ben):
    deposit = create_deposit(ben, 600_000)
    set_frozen(harness, ben, "incoming", True)
    MockBankAccount().import_movement(2_000_000, deposit.reference)
    assert ben.get_balance() == deposit.fetch_current()["settled_minor"] == 2_000_000


def test_payment_after_cancellation_is_credited(ben):
    deposit = create_deposit(ben, 1000)
    assert ben.request_json("POST", f"{deposit.path}/cancel")["reason"] == "cancelled"
    MockBankAccount().import_movement(1000, deposit.reference)
    assert (deposit.fetch_current()["status"], ben.get_balance()) == ("settled", 1000)


def test_payment_after_expiry_is_credited(harness, ben):
    deposit = create_deposit(ben, 2000)
    harness.run_sql(
        "UPDATE fundings SET expires_at = now(), check_at = now() WHERE id = %s", deposit.id
    )
    assert deposit.wait_for_status("failed")["reason"] == "expired"
    MockBankAccount().import_movement(2000, deposit.reference)
    assert (deposit.fetch_current()["status"], ben.get_balance()) == ("settled", 2000)


def test_settled_deposit_cannot_be_cancelled(ben):
    deposit = create_deposit(ben, 2000)
    MockBankAccount().import_movement(2000, deposit.reference)
    assert get_outcome(ben.post(f"{deposit.path}/cancel")) == "funding_under_way"


def test_21st_pending_deposit_is_rejected(ben):
    outcomes = [get_outcome(request_deposit(ben, 100)) for _ in range(21)]
    assert outcomes == [201] * 20 + ["too_many_deposits_pending"]


def test_pagination_cursor_keeps_status_filter(ben):
    deposits = [create_deposit(ben, 100) for _ in range(6)]
    ben.request_json("POST", f"{deposits.pop(1).path}/cancel")
    first = ben.get("/v1/deposits", status="pending", limit=3).json()
    second = ben.get("/v1/deposits", cursor=first["next_cursor"]).json()
    listed_ids = [deposit["id"] for deposit in first["data"] + second["data"]]
    assert listed_ids == [deposit.id for deposit in reversed(deposits)]


def test_deposit_of_other_user_returns_404(ada, ben):
    path = create_deposit(ben, 100).path
    assert get_outcome(ada.get(path)) == get_outcome(ada.post(f"{path}/cancel")) == "not_found"


def test_deposit_id_under_withdrawals_returns_404(ben):
    assert get_outcome(ben.get(f"/v1/withdrawals/{create_deposit(ben, 100).id}")) == "not_found"
