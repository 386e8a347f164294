"""The demo data, and signing in as a demo user from the sandbox's page."""

from dataclasses import dataclass

import pytest
from playwright.sync_api import Page, expect

from api_server.ledger.activity.schemas import TRANSACTION_TYPES
from payzer.demo import COMPLETE_MARKER, USABLE_MARKER, seed_demo
from payzer.mock_providers.home.demo_users import DEMO_PIN, DEMO_USERS
from tests.support.browser import find_accessibility_violations, open_browser
from tests.support.harness import wait_until
from tests.wallet_app.driver import AppDriver

PHONES = [user.phone for user in DEMO_USERS]
DEMO_USER_IDS = "(SELECT id FROM users WHERE phone = ANY (%s))"


def list_demo_entries(harness):
    return harness.run_sql(
        f"SELECT type::text, sequence FROM entries WHERE user_id IN {DEMO_USER_IDS} ORDER BY 1, 2",
        PHONES,
    )


def list_demo_payments(harness):
    payment_types = ("transfer", "move", "faucet", "reversal")
    return [entry for entry in list_demo_entries(harness) if entry.type in payment_types]


def list_otp_recipients(harness):
    messages = harness.sandbox.request_json("GET", "/sms")["data"]
    return [sms["to"] for sms in messages if sms["to"] in PHONES and "code" in sms["body"]]


def log_in_from_sandbox_page(harness, browser):
    """Log in as Ben Demo with the OTP that the sandbox's page shows. Return the page and app."""
    home = browser.open_page()
    home.goto(harness.stack.sandbox_url)
    with home.context.expect_page() as page_info:
        home.get_by_role("link", name="Open the wallet of Ben Demo").click()
    app = AppDriver(harness, page_info.value)
    app.click_button("Continue")
    sms_item = home.get_by_role("listitem").filter(has_text="To Ben Demo")
    app.fill_field("Code", sms_item.get_by_role("button").inner_text()[:6])
    app.fill_field("PIN", DEMO_PIN)
    app.expect_text("Hi, Ben")
    return home, app


@dataclass(frozen=True)
class DemoRun:
    payments_before_resume: list
    payments_after_resume: list
    otp_recipients: list
    sandbox_page: Page
    app: AppDriver


@pytest.fixture(scope="module")
def demo_run(running_harness, chromium):
    """Seed the demo data, interrupt and resume the seeding, and log in before it completes."""
    harness = running_harness
    # Interrupt as soon as the users are usable, and delete the progress marker.
    with seed_demo(harness.stack):
        payments_before_resume = list_demo_payments(harness)
    (harness.stack.data_dir / USABLE_MARKER).unlink()

    with open_browser(chromium) as browser:
        with seed_demo(harness.stack):
            payments_after_resume = list_demo_payments(harness)
            home, app = log_in_from_sandbox_page(harness, browser)
            wait_until((harness.stack.data_dir / COMPLETE_MARKER).exists, seconds=60)
        otp_recipients = list_otp_recipients(harness)
        yield DemoRun(payments_before_resume, payments_after_resume, otp_recipients, home, app)


def test_resumed_seeding_repeats_no_payment(demo_run):
    assert demo_run.payments_after_resume == demo_run.payments_before_resume


def test_seeding_logs_no_error(harness, demo_run):
    assert (harness.stack.logs / "demo.log").read_text() == ""


def test_seeding_creates_every_transaction_type(harness, demo_run):
    expected_types = set(TRANSACTION_TYPES)
    wait_until(lambda: {entry.type for entry in list_demo_entries(harness)} == expected_types)


def test_seeding_creates_every_request_status(harness, demo_run):
    statuses = harness.run_sql(
        "SELECT DISTINCT core.get_request_status(request) FROM requests request "
        f"WHERE payer_id IN {DEMO_USER_IDS}",
        PHONES,
    )
    assert len(statuses) == 5


def test_seeding_sends_no_otp(demo_run):
    # The only OTP is that of the fixture's login.
    assert demo_run.otp_recipients == [PHONES[1]]


def test_session_started_during_seeding_stays_valid(demo_run):
    # Reuse the app's URL: the sandbox's page opens Ben's wallet on another host name.
    tab = AppDriver(demo_run.app.harness, demo_run.app.page.context.new_page())
    tab.page.goto(demo_run.app.page.url)
    tab.expect_text("Hi, Ben")
    tab.page.close()


def test_faucet_form_credits_demo_user(demo_run):
    home = demo_run.sandbox_page
    home.get_by_label("Phone number").fill(PHONES[1])
    home.get_by_role("button", name="Add money").click()
    faucet = home.get_by_role("region", name="Faucet")
    expect(faucet.get_by_role("status")).to_have_text("Ben Demo got USD 100.00.")
    demo_run.app.expect_text("Play money: $100.00")


def test_sandbox_page_has_no_accessibility_violations(demo_run):
    assert find_accessibility_violations(demo_run.sandbox_page) == []
