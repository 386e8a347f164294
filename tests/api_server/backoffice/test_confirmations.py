"""An action runs only after a confirmation, once, and on the row that the confirmation named."""

import pytest
from playwright.sync_api import expect

from api_server.identity.staff import proposals
from tests.support.backoffice import confirm_in_browser, get_flash_message, get_page_text
from tests.support.browser import browser, chromium  # noqa: F401
from tests.support.harness import run_concurrently


def propose_credit(member, user, amount):
    return member.propose_adjustment(user, amount)[1]


def open_approval(member, proposal_id):
    return member.open_confirmation("/approvals", "approve_proposal", proposal_id=proposal_id)


def open_freeze(member, user, reason="Reported"):
    form = {"direction": "outgoing", "reason": reason}
    return member.open_confirmation(f"/users/{user.id}", "freeze", **form)


def is_frozen(user):
    return user.request_json("GET", "/v1/limits")["outgoing_frozen"]


def test_confirmation_names_the_customer_and_amount_and_changes_nothing(support, finance, ben):
    confirmation = open_approval(finance, propose_credit(support, ben, "900"))
    assert f"Customer Ben Example {ben.phone} Amount USD 900.00" in get_page_text(confirmation)
    assert ben.get_balance() == 0


@pytest.mark.parametrize(
    "overrides",
    [
        {"confirmation_checked": ""},
        {"confirmation_token": ""},
        {"confirmation_token": "é.é"},
        {"direction": "incoming"},
    ],
)
def test_incomplete_or_altered_confirmation_is_shown_again(harness, support, ben, overrides):
    response = support.confirm(open_freeze(support, ben), **overrides)
    assert "I have checked these details" in get_page_text(response)
    query = "SELECT outgoing_frozen, incoming_frozen FROM users WHERE id = %s"
    assert harness.run_sql(query, ben.id) == [(False, False)]


def test_confirmation_of_one_proposal_does_not_approve_another(support, finance, ben):
    first_id, second_id = (propose_credit(support, ben, "900") for _ in range(2))
    finance.confirm(open_approval(finance, first_id), proposal_id=second_id)
    assert ben.get_balance() == 0


def test_confirmation_of_one_member_is_not_valid_for_another(support, finance, ben):
    finance.confirm(open_freeze(support, ben), form_token=finance.get_csrf_token())
    assert not is_frozen(ben)


def test_replayed_confirmation_is_not_applied_again(harness, support, ben):
    confirmation = open_freeze(support, ben)
    support.confirm(confirmation)
    harness.run_sql("UPDATE users SET outgoing_frozen = false WHERE id = %s", ben.id)
    assert "already sent" in get_flash_message(support.confirm(confirmation))
    assert not is_frozen(ben)


def test_concurrent_submissions_of_one_confirmation_apply_once(support, ben):
    confirmation = open_freeze(support, ben)
    responses = run_concurrently([lambda: support.confirm(confirmation)] * 4)
    assert sum(response.ok for response in responses) == 1


def test_markup_in_a_field_is_shown_as_text(support, ben):
    assert "<img" not in open_freeze(support, ben, '"><img src=x>').text


@pytest.fixture
def approvals_page(browser, support, finance, ben):  # noqa: F811
    """Chromium on the queue, whose first two rows credit Ben USD 1.00 and USD 900.00."""
    for amount in ("900", "1"):
        propose_credit(support, ben, amount)
    page = browser.open_page()
    cookies = finance.browser.cookies.items()
    page.context.add_cookies(
        [{"name": name, "value": value, "url": finance.url} for name, value in cookies]
    )
    page.goto(f"{finance.url}/approvals")
    return page


def get_first_approve_button(page):
    return page.get_by_role("button", name="Approve").first


def get_center(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def count_pending_proposals(user):
    pending = proposals.list_proposals(is_pending=True, limit=1000)
    return sum(proposal.user_id == user.id for proposal in pending)


def test_double_click_on_approve_in_chromium_approves_nothing(approvals_page, ben):
    position = get_center(get_first_approve_button(approvals_page))
    approvals_page.mouse.click(*position)
    expect(approvals_page.get_by_role("heading", level=1)).to_have_text("Confirm")
    # The second click of a slow double-click lands on the next page, at worst on its button.
    approvals_page.mouse.click(*position)
    approvals_page.get_by_role("button", name="Confirm").click()
    expect(approvals_page.get_by_role("checkbox")).to_be_focused()
    assert (ben.get_balance(), count_pending_proposals(ben)) == (0, 2)


def test_double_click_on_confirm_in_chromium_leaves_the_next_row_pending(approvals_page, ben):
    get_first_approve_button(approvals_page).click()
    approvals_page.get_by_label("I have checked these details").check()
    approvals_page.get_by_role("button", name="Confirm").dblclick()
    expect(approvals_page.get_by_role("heading", level=1)).to_have_text("Approvals")
    # At worst, a late second click lands on the button of the row that has moved up.
    get_first_approve_button(approvals_page).click()
    expect(approvals_page.get_by_text("USD 900.00")).to_be_visible()
    assert (ben.get_balance(), count_pending_proposals(ben)) == (100, 1)


def test_cancel_in_chromium_returns_to_the_queue(approvals_page, ben):
    get_first_approve_button(approvals_page).click()
    approvals_page.get_by_role("link", name="Cancel").click()
    expect(approvals_page.get_by_role("heading", level=1)).to_have_text("Approvals")
    assert count_pending_proposals(ben) == 2


def test_reload_after_confirming_in_chromium_approves_nothing_more(approvals_page, ben):
    get_first_approve_button(approvals_page).click()
    confirm_in_browser(approvals_page)
    expect(approvals_page.get_by_role("status")).to_contain_text("Approved")
    approvals_page.reload()
    assert (ben.get_balance(), count_pending_proposals(ben)) == (100, 1)
