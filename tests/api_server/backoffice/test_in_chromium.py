import pyotp
from playwright.sync_api import expect

from tests.support.backoffice import (
    PASSWORD,
    confirm_in_browser,
    create_recovery_link,
    generate_staff_name,
)
from tests.support.browser import (
    browser,  # noqa: F401
    chromium,  # noqa: F401
    find_accessibility_violations,
)


def test_admin_workflow_succeeds_without_accessibility_violations(
    harness,
    browser,  # noqa: F811
    support,
    ada,
    ben,
):
    payment = ada.pay(ben, 1_250, note="<img src=x onerror=alert(1)>").json()["id"]
    page = browser.open_page()
    page.goto(create_recovery_link(harness, generate_staff_name("admin"), "admin"))
    page.get_by_label("Password, 12").fill(PASSWORD)
    page.get_by_label("Confirm password").fill(PASSWORD)
    page.get_by_label("Authenticator code").fill(pyotp.TOTP(page.inner_text("#key")).now())
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_role("img", name="Value of payments")).to_be_visible()
    assert find_accessibility_violations(page) == []

    page.get_by_role("searchbox").fill(ben.phone)
    page.keyboard.press("Enter")
    freeze = page.locator("form", has_text="Freeze outgoing")
    freeze.get_by_label("Reason").fill("Reported as a scam")
    freeze.get_by_role("button").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Confirm")
    assert find_accessibility_violations(page) == []
    confirm_in_browser(page)
    expect(page.get_by_role("heading", level=1)).to_contain_text("outgoing frozen")
    assert find_accessibility_violations(page) == []

    page.get_by_role("link", name=payment[-8:]).click()
    expect(page.get_by_text("<img src=x onerror=alert(1)>")).to_be_visible()
    page.get_by_label("Amount in USD").fill("12.51")
    page.get_by_label("Reason").fill("Scam")
    page.get_by_role("button", name="Propose").click()
    confirm_in_browser(page)
    expect(page.get_by_role("alert")).to_contain_text("more than is left")
    expect(page.get_by_label("Reason")).to_have_value("Scam")

    support.submit_proposal(f"/transactions/{payment}", "propose_reversal", amount="12.50")
    page.get_by_role("link", name="Approvals").click()
    page.get_by_role("row", name=payment[-8:]).get_by_role("button", name="Approve").click()
    confirm_in_browser(page)
    expect(page.get_by_role("status")).to_contain_text("Approved and applied")
    assert ada.get_balance() == 40_000

    for name in page.locator("nav a:not(.brand)").all_inner_texts():
        page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
