import pytest

from api_server.funding import review
from tests.support.funding import (
    MockBankAccount,
    add_bank_account,
    create_deposit,
    create_withdrawal,
)
from tests.support.harness import PIN, get_outcome


def close_account(person):
    return person.post("/v1/users/me/close", {"pin": PIN})


def list_suspense_lines(deposit):
    return [line for line in review.list_suspense(limit=10_000) if line.funding_id == deposit.id]


def test_card_closes_only_after_deposit_is_cancelled_and_late_payment_uses_other_card(ben):
    card_id = ben.request_json("POST", "/v1/cards", {"currency": "USD"})["id"]
    deposit = create_deposit(ben, 1000, card_id=card_id)
    assert get_outcome(ben.request("DELETE", f"/v1/cards/{card_id}")) == "funding_unfinished"
    ben.request_json("POST", f"{deposit.path}/cancel")
    ben.request_json("DELETE", f"/v1/cards/{card_id}")
    MockBankAccount().import_movement(1000, deposit.reference)
    assert ben.get_balance() == 1000


@pytest.mark.parametrize("unfinished", ["deposit", "withdrawal", "debt"])
def test_open_funding_or_debt_prevents_closing_account(ada, ben, unfinished):
    deposit, account = create_deposit(ben, 1000), MockBankAccount()
    if unfinished != "deposit":
        account.import_movement(1000, deposit.reference)
    if unfinished == "withdrawal":
        add_bank_account(ben)
        create_withdrawal(ben, 1000)
    elif unfinished == "debt":
        ben.pay(ada, 1000)
        account.import_movement(-1000, deposit.reference)
    assert get_outcome(close_account(ben)) == "funding_unfinished"


def test_export_includes_bank_details_and_cancelled_withdrawal(ada):
    add_bank_account(ada, account_number="424242777")
    ada.request_json("POST", f"{create_withdrawal(ada, 1000).path}/cancel")
    exported = ada.request_json("GET", "/v1/users/me/export")
    assert exported["payment_methods"][0]["details"]["account_number"] == "424242777"
    assert [withdrawal["reason"] for withdrawal in exported["withdrawals"]] == ["cancelled"]


def test_closing_account_erases_bank_details(harness, ada):
    add_bank_account(ada, account_number="424242888")
    ada.request_json("POST", f"{create_withdrawal(ada, 1000).path}/cancel")
    ada.pay(harness.create_user(), 40_000)
    assert close_account(ada).ok
    for table in ("payment_methods", "fundings"):
        assert not harness.run_sql(f"SELECT 1 FROM {table} t WHERE t::text ~ '424242888'")


def test_deposit_to_closed_account_and_its_recall_use_suspense(harness, ben):
    deposit, account = create_deposit(ben, 1000), MockBankAccount()
    ben.request_json("POST", f"{deposit.path}/cancel")
    assert close_account(ben).ok
    account.import_movement(1000, deposit.reference)
    assert [
        (line.open_minor, line.cause, line.user_id) for line in list_suspense_lines(deposit)
    ] == [(1000, "no_open_card", ben.id)]
    account.import_movement(-1000, deposit.reference)
    assert (
        list_suspense_lines(deposit)
        == harness.run_sql("SELECT 1 FROM debts WHERE user_id = %s", ben.id)
        == []
    )
