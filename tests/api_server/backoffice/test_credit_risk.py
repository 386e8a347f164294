"""The pages for holds, debts and account links."""

from payzer.mock_providers.rails.sample_numbers import derive_card_number
from tests.support.backoffice import approve_pending, get_page_text, get_proposal_id
from tests.support.funding import add_card, create_debt, create_deposit, pause_bank_simulator


def get_row(harness, table, person):
    (row,) = harness.run_sql(f"SELECT * FROM {table} WHERE user_id = %s", person.id)
    return row


def test_listed_hold_is_released_only_by_second_member(harness, finance, ben):
    add_card(ben)
    with harness.start_api(deposit_holds="moov:*:7d") as url:
        reference = create_deposit(ben.clone_for_url(url), 5000, "moov").wait_for_status("settled")[
            "reference"
        ]
    hold = get_row(harness, "holds", ben)
    assert reference in finance.get("/holds", after=hold.number - 1).text
    proposed = finance.submit_action(
        "/holds", "release_hold", hold_id=hold.id, reason="Known customer"
    )
    finance.approve_proposal(get_proposal_id(proposed))
    assert ben.get_balance() == 0
    approve_pending(harness, proposed)
    assert ben.get_balance() == 5000


def test_listed_debt_is_written_off_after_approval(harness, finance, ada, ben):
    with pause_bank_simulator(harness):
        reference = create_debt(ben, ada, 3000).reference
    debt = get_row(harness, "debts", ben)
    assert reference in finance.get("/debts", after=debt.number - 1).text
    approve_pending(
        harness, finance.submit_action("/debts", "write_off_debt", debt_id=debt.id, reason="Lost")
    )
    assert reference not in finance.get("/debts", after=debt.number - 1).text


def test_inherited_limit_is_queued_on_request_and_cleared(harness, support, ada, ben):
    add_card(ada)
    ada.pay(ben, 1000)
    add_card(ben, derive_card_number(ada.id))
    link = get_row(harness, "account_links", ben)
    assert "Ben Example" not in get_page_text(support.get("/account-links", after=link.id - 1))
    ben.request_json("POST", "/v1/account-review")
    page = get_page_text(support.get("/account-links", after=link.id - 1))
    assert "Shares a card with Ada Example" in page
    form = {"link_id": link.id, "reason": "A family card"}
    approve_pending(harness, support.submit_action("/account-links", "clear_account_link", **form))
    assert not ben.request_json("GET", "/v1/account-review")["inherits_limits"]
