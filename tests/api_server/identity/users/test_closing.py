from tests.support import funding
from tests.support.accounts import (
    PROFILE_PATH,
    RETAINED_TABLES,
    WRONG_PIN,
    close_account,
    find_tables_containing,
    request_money,
)
from tests.support.harness import get_outcome, run_concurrently, wait_until


def test_closing_with_wrong_pin_returns_pin_incorrect(ben):
    assert get_outcome(close_account(ben, pin=WRONG_PIN)) == "pin_incorrect"


def test_closing_requires_every_card_empty(ada, ben):
    ada.pay(ben, 1)
    second_card_id = ben.request_json("POST", "/v1/cards")["id"]
    ben.request_json(
        "POST",
        "/v1/transfers",
        {"to_card_id": second_card_id, "amount_minor": 1, "currency": "USD"},
    )
    assert get_outcome(close_account(ben)) == "account_not_empty"
    ben.pay(ada, 1, card_id=second_card_id)
    assert get_outcome(close_account(ben)) == 204


def test_open_deposit_blocks_closing_card_and_account(harness, ben):
    ben.request_json("POST", "/v1/cards")
    with funding.pause_bank_simulator(harness):
        deposit = funding.create_deposit(ben, 100)
        card = ben.request("DELETE", f"/v1/cards/{ben.card_id}")
        assert get_outcome(card) == get_outcome(close_account(ben)) == "funding_unfinished"
        ben.request_json("POST", f"{deposit.path}/cancel")
    assert len(ben.list_cards()) == 2
    assert get_outcome(close_account(ben)) == 204


def test_closing_leaves_only_retained_records_and_keeps_the_ledger(harness, ada):
    user = harness.create_user(500, name="Quillon Zarathex")
    user.request_json(
        "PATCH", "/v1/users/me", {"discoverable": True, "time_zone": "Pacific/Chatham"}
    )
    user.request_json("PATCH", f"/v1/cards/{user.card_id}", {"name": "Zarathex savings"})
    user.pay(ada, 500, note="From Zarathex")
    assert request_money(user, ada, note="From Zarathex").ok
    funding.add_bank_account(user)
    user.get_code(harness.sandbox, user.phone)
    assert find_tables_containing(harness, "zarathex") >= {
        "users",
        "cards",
        "transactions",
        "requests",
    }

    assert get_outcome(close_account(user)) == 204

    for detail in ("zarathex", user.phone[1:], user.phone[:0:-1]):
        assert find_tables_containing(harness, detail) <= RETAINED_TABLES
    assert harness.run_sql("SELECT time_zone FROM users WHERE id = %s", user.id) == [("UTC",)]
    ledger_tables = {
        "users",
        "cards",
        "requests",
        "idempotency_keys",
        "payment_fingerprints",
    }
    wait_until(lambda: find_tables_containing(harness, user.id) <= ledger_tables | RETAINED_TABLES)
    transaction = ada.list_transactions()[0]
    assert transaction["amount_minor"] == 500
    assert transaction["counterparty"] == dict.fromkeys(transaction["counterparty"]) | {
        "id": user.id
    }


def test_closing_ends_session(ben):
    close_account(ben)
    assert (
        get_outcome(ben.get(PROFILE_PATH)) == get_outcome(ben.post("/v1/cards")) == "session_ended"
    )
    body = {"refresh_token": ben.tokens["refresh_token"]}
    assert get_outcome(ben.post("/v1/auth/refresh", body)) == "session_ended"


def test_closed_account_cannot_be_paid_or_listed(ada, ben):
    ada.pay(ben, 5)
    ben.pay(ada, 5)
    ada.request_json("PUT", f"/v1/blocks/{ben.id}")
    close_account(ben)
    for response in (ada.pay(ben, 5), ada.pay(ben, 5, to=ben.id), ada.get(f"/v1/people/{ben.id}")):
        assert get_outcome(response) == "recipient_not_found"
    for path in ("/v1/people/recent", "/v1/blocks"):
        assert ada.request_json("GET", path)["data"] == []


def test_closing_ends_incoming_and_outgoing_requests(ada, ben):
    request_ids = [request_money(ben, ada).json()["id"], request_money(ada, ben).json()["id"]]
    close_account(ben)
    statuses = [
        ada.request_json("GET", f"/v1/requests/{request_id}")["status"]
        for request_id in request_ids
    ]
    assert statuses == ["cancelled", "declined"]


def test_closed_accounts_number_registers_without_old_history(harness, ada, ben):
    ada.pay(ben, 5)
    ben.pay(ada, 5)
    close_account(ben)
    ben.sign_up(harness.sandbox, ben.phone, "Someone New", "246802")
    assert ben.tokens["user"]["id"] != ben.id
    assert ben.list_transactions() == []
    assert (
        ada.request_json("GET", "/v1/people/lookup", params={"phone": ben.phone})["is_contact"]
        is False
    )


def test_payment_concurrent_with_closing_lets_exactly_one_succeed(harness, ada):
    for _ in range(5):
        user = harness.create_user()
        responses = run_concurrently(
            [lambda user=user: close_account(user), lambda user=user: ada.pay(user, 500)]
        )
        assert tuple(map(get_outcome, responses)) in {
            ("account_not_empty", 201),
            (204, "recipient_not_found"),
            (204, "recipient_unavailable"),
        }


def test_concurrent_closures_with_mutual_requests_do_not_deadlock(harness, ben):
    other_user = harness.create_user()
    for _ in range(3):
        assert request_money(ben, other_user).ok and request_money(other_user, ben).ok
    responses = run_concurrently([lambda: close_account(ben), lambda: close_account(other_user)])
    assert list(map(get_outcome, responses)) == [204, 204]
