"""What staff see in a browser: amounts, names, explanations and layout."""

import re

import pytest
from playwright.sync_api import expect

from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from tests.api_server.backoffice.test_funding import create_suspense_line
from tests.support.backoffice import (
    approve_pending,
    confirm_in_browser,
    create_staff_member,
    get_proposal_id,
    list_pages,
)
from tests.support.browser import (
    browser,  # noqa: F401
    chromium,  # noqa: F401
    find_accessibility_violations,
)
from tests.support.conversion import store_price
from tests.support.funding import add_card, create_debt, create_deposit, pause_bank_simulator

UUID_PATTERN = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-")
LONG_NAME = "Wolfeschlegelsteinhausenbergerdorff-Featherstonehaugh Junior"
# Lists what extends past the viewport, and each table that needs horizontal scrolling.
FIND_OVERFLOW_SCRIPT = """() => [...document.querySelectorAll("html, button, .scrolls")]
    .filter((node) => node.scrollWidth > node.clientWidth + 1
        || node.getBoundingClientRect().right > innerWidth)
    .map((node) => node.outerHTML.slice(0, 200))"""


@pytest.fixture
def open_page(browser, admin):  # noqa: F811
    """Opens a path of the back office as `admin`."""
    page = browser.open_page()
    page.context.add_cookies(
        [
            {"name": name, "value": value, "url": admin.url}
            for name, value in admin.browser.cookies.items()
        ]
    )

    def open_path(path):
        page.goto(admin.url + path)
        return page

    return open_path


def test_partly_paid_deposit_shows_the_amount_received(open_page, ben):
    deposit = create_deposit(ben, 2_000 + SimulatedOutcome.PAY_SHORT, "crypto")
    received = f"USD {deposit.wait_for_status('settled')['settled_minor'] / 100:.2f}"
    page = open_page(f"/users/{ben.id}")
    event = page.locator(".timeline li", has_text="Crypto deposit: partly paid")
    expect(event).to_contain_text(f"{received} received")
    expect(page.locator("#fundings")).to_contain_text(f"USD 29.08 {received}", use_inner_text=True)


def test_partly_charged_back_deposit_shows_the_amount_returned(harness, open_page, ben):
    add_card(ben)
    deposit = create_deposit(ben, 5_000, "moov")
    deposit.wait_for_status("settled")
    # Stops the worker from replacing this report with the mock provider's.
    harness.run_sql("UPDATE fundings SET check_at = NULL WHERE id = %s", deposit.id)
    harness.run_sql(
        "SELECT core.transition_funding(core.lock_funding(%s), 'settled', 'disputed', 5000, 2000)",
        deposit.id,
    )
    event = open_page(f"/users/{ben.id}").locator(".timeline li", has_text="partly returned")
    expect(event).to_contain_text("USD 50.00 received · USD 20.00 returned · Chargeback")


def test_debt_shows_its_amount_and_deposit(harness, open_page, ada, ben):
    with pause_bank_simulator(harness):
        deposit = create_debt(ben, ada, 3_000)
    page = open_page(f"/users/{ben.id}")
    expect(page.get_by_role("heading", level=1)).to_contain_text("owes USD 30.00")
    expect(page.locator("#debts").get_by_role("link")).to_have_text(deposit.reference)


def test_margin_change_keeps_the_fees(harness, open_page):
    store_price(harness, "USD", "KES", 80, 25, 99)
    try:
        page = open_page("/pricing")
        form = page.locator("section", has_text="Raise a price")
        for label, value in (("From", "USD"), ("To", "KES"), ("Margin (bps)", "120")):
            form.get_by_label(label, exact=True).fill(value)
        form.get_by_role("button").click()
        expect(page.get_by_role("main")).to_contain_text("margin 120 bps, fee 25 bps + USD 0.99")
        confirm_in_browser(page)
        expect(page.get_by_role("row", name="USD to KES any 120 25 USD 0.99")).to_be_visible()
    finally:
        harness.run_sql("DELETE FROM pricing WHERE to_currency = 'KES'")


def test_reversal_form_defaults_to_the_payees_balance(open_page, ada, ben):
    payment_id = ada.pay(ben, 3_000).json()["id"]
    ben.pay(ada, 1_800)
    page = open_page(f"/transactions/{payment_id}")
    expect(page.get_by_label("Amount in USD")).to_have_value("12.00")


def test_suspense_credit_shows_customer_and_statement_text_first(harness, open_page, ben):
    line = create_suspense_line(harness, 4_200, "Rent from aunt Flo")
    page = open_page(f"/suspense?line={line}")
    page.get_by_label("Customer's phone or ID").fill(ben.phone)
    page.get_by_label("Why it is theirs").fill("Payer confirmed")
    page.get_by_role("button", name="Review credit").click()
    for expected in (f"Ben Example {ben.phone}", "USD 42.00", "Rent from aunt Flo"):
        expect(page.locator(".confirmation")).to_contain_text(expected)


def test_log_row_links_to_the_resolved_suspense_line(harness, open_page, finance, ben):
    line = create_suspense_line(harness, 4_300, "Gift from uncle Bob")
    form = {"line": line, "user": ben.phone, "reason": "Payer confirmed"}
    approve_pending(harness, finance.submit_action("/suspense", "assign_suspense_to_user", **form))
    page = open_page(f"/log?actor={finance.name}")
    row = page.get_by_role("row", name="Ben Example USD 43.00")
    row.get_by_role("link", name="Bank suspense line").click()
    outcome = "USD 43.00 Credited to a customer Ben Example Payer confirmed"
    expect(page.get_by_role("row", name=outcome)).to_be_visible()
    page.get_by_role("link", name="Resolved").click()
    expect(page.get_by_role("row", name=outcome)).to_be_visible()


def test_write_off_log_rows_name_customer_amount_and_deposit(harness, open_page, admin, ada, ben):
    with pause_bank_simulator(harness):
        deposit = create_debt(ben, ada, 3_100)
    (debt,) = harness.run_sql("SELECT id FROM debts WHERE user_id = %s", ben.id)
    result = harness.run_cli("review", "write-off", str(debt.id), check=True)
    admin.approve_proposal(get_proposal_id(result))
    rows = open_page("/log").get_by_role("row", name="Ben Example USD 31.00")
    expect(rows).to_contain_text([f"Debt from deposit {deposit.reference}"] * 2)
    assert not UUID_PATTERN.search(" ".join(rows.all_inner_texts()))


def test_failed_sms_explains_the_provider_code(harness, open_page, ben):
    harness.run_sql(
        "INSERT INTO outbox (id, channel, user_id, topic, payload, failed_at, last_error) "
        "VALUES (gen_random_uuid(), 'sms', %s, 'pin.changed', '{}', now(), 'Twilio error 21610')",
        ben.id,
    )
    row = open_page("/sms").get_by_role("row", name=ben.phone)
    expect(row).to_contain_text("PIN changed The customer replied STOP", use_inner_text=True)
    harness.run_sql("DELETE FROM outbox WHERE user_id = %s", ben.id)


def test_local_number_prefix_finds_the_customer(harness, open_page):
    user = harness.create_user(country="GB")
    page = open_page("/")
    page.get_by_role("searchbox").fill(f"0{user.phone[3:7]} {user.phone[7:-2]}")
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_contain_text(user.phone)


def test_admin_suspends_a_member(harness, open_page):
    member = create_staff_member(harness, "support")
    page = open_page("/staff")
    row = page.get_by_role("row", name=member.name)
    row.get_by_label("Reason to suspend").fill("Phished")
    row.get_by_role("button", name="Suspend").click()
    confirm_in_browser(page)
    expect(row).to_contain_text("suspended until")
    assert not member.is_signed_in()


@pytest.fixture
def long_text_paths(harness, support, ada):
    """The path of every page, with a long name and a long reason in the queues and the log."""
    user = harness.create_user(name=LONG_NAME)
    payment_id = ada.pay(user, 3_000, note="x" * 100).json()["id"]
    support.propose_adjustment(user, "1234567.89", reason="https://cases.example/" + "x" * 400)
    paths = {page.name: path for page, path in list_pages()} | {
        "user": f"/users/{user.id}",
        "transaction": f"/transactions/{payment_id}",
        "search": "/search?q=%2B1",
    }
    return [*paths.values(), "/suspense?resolved=1"]


@pytest.mark.parametrize("width", [1280, 320])
def test_pages_with_long_text_do_not_overflow(open_page, long_text_paths, width):
    open_page("/").set_viewport_size({"width": width, "height": 800})
    overflows = {path: open_page(path).evaluate(FIND_OVERFLOW_SCRIPT) for path in long_text_paths}
    assert {path: nodes for path, nodes in overflows.items() if nodes} == {}


def test_narrow_dark_approvals_page_has_no_accessibility_violations(open_page, long_text_paths):
    page = open_page("/approvals")
    page.set_viewport_size({"width": 320, "height": 800})
    page.emulate_media(color_scheme="dark")
    assert find_accessibility_violations(page) == []
