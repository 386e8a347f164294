"""The sign-in steps and the PIN reset."""

import pytest
from playwright.sync_api import expect

from tests.support.accounts import NEW_PIN, approve_pin_reset, backdate_reset, begin_reset, log_in
from tests.support.funding import add_bank_account
from tests.support.harness import PIN


def request_otp(app, phone):
    app.fill_field("Phone number", phone)
    app.click_button("Continue")
    app.expect_text("Check your texts")


def open_reset(app, phone):
    app.verify_phone(phone)
    app.click_button("I forgot my PIN")
    app.enter_reset_otp(phone)


def test_wrong_otp_is_reported_before_pin_step(ada, open_app):
    app = open_app()
    request_otp(app, ada.phone)
    app.fill_field("Code", f"{(int(app.get_latest_otp(ada.phone)) + 1) % 10**6:06}")
    app.expect_text("That code is wrong")
    app.expect_no_text("Enter your PIN")


def test_reload_keeps_each_step(ada, open_app):
    app = open_app()
    request_otp(app, ada.phone)
    app.page.reload()
    app.fill_field("Code", app.get_latest_otp(ada.phone))
    app.expect_text("Enter your PIN")
    app.page.reload()
    app.fill_field("PIN", PIN)
    app.expect_text("Hi, Ada")


def test_browser_back_returns_to_previous_step(ada, open_app):
    app = open_app()
    app.verify_phone(ada.phone)
    app.expect_text("Enter your PIN")
    app.page.go_back()
    app.expect_text("Check your texts")
    app.page.go_back()
    assert app.get_field("Phone number").input_value() == ada.phone


def test_late_otp_is_accepted_without_new_sms(harness, ada, open_app):
    code = ada.get_code(harness.sandbox, ada.phone)
    app = open_app()
    app.fill_field("Phone number", ada.phone)
    app.click_button("I already have a code")
    app.fill_field("Code", code)
    app.expect_text("Enter your PIN")


def test_trivial_pin_is_rejected_at_sign_up_and_can_be_replaced(harness, open_app):
    app = open_app()
    app.verify_phone(harness.generate_phone())
    app.fill_field("Your name", "Noor Holder")
    app.fill_new_pin("Choose a PIN", "111111")
    app.click_button("Open account")
    expect(app.page.get_by_role("alert").filter(has_text="PIN")).to_be_visible()
    expect(app.get_field("Choose a PIN")).to_be_empty()
    app.fill_new_pin("Choose a PIN", PIN)
    app.click_button("Open account")
    app.expect_text("Hi, Noor")


def test_next_user_after_sign_out_starts_on_home(harness, ada, open_app):
    app = open_app(ada, "/profile")
    app.click_button("Sign out")
    app.sign_up(harness.generate_phone(), "Noor Holder")
    assert app.page.url.endswith("/app/")


@pytest.mark.parametrize(("is_same_user", "expected_title"), [(True, "Limits"), (False, "Hi, Ben")])
def test_revoked_session_keeps_route_only_for_same_user(
    harness, ada, ben, open_app, is_same_user, expected_title
):
    app = open_app(ada, "/limits")
    app.expect_text("Your level")
    log_in(harness, ada.phone)
    app.expect_text("You were signed out")
    app.verify_phone((ada if is_same_user else ben).phone)
    app.fill_field("PIN", PIN)
    expect(app.page.get_by_role("heading", level=1)).to_have_text(expected_title)


def test_starting_reset_asks_for_no_pin(ben, open_app):
    app = open_app()
    open_reset(app, ben.phone)
    app.expect_text("Your PIN hasn’t changed yet.")
    assert ben.request_json("GET", "/v1/users/me")["pin_reset"]


def test_unapproved_reset_opens_new_account_only_after_confirmation(harness, ben, open_app):
    begin_reset(harness, ben)
    backdate_reset(harness, ben, days=7)
    app = open_app()
    open_reset(app, ben.phone)
    app.fill_new_pin("New PIN", NEW_PIN)
    app.click_button("Reset PIN")
    app.expect_text("Support hasn’t approved this reset.")
    assert ben.get("/v1/users/me").ok
    app.fill_field("Your name", "Noor Holder")
    app.click_button("Open a new account")
    app.expect_text("Hi, Noor")


def test_reset_warning_shows_outside_home(harness, ben, open_app):
    app = open_app(ben, "/cards")
    begin_reset(harness, ben)
    app.expect_text("Someone asked to reset your PIN")


def test_pin_prompt_leads_to_reset_and_sends_nothing(harness, ada, open_app):
    add_bank_account(ada)
    app = open_app(ada, "/withdraw")
    app.fill_field("You withdraw", "5")
    app.click_button("Withdraw $5.00")
    app.click_button("I forgot my PIN")
    app.click_button("OK")
    app.enter_reset_otp(ada.phone)
    app.expect_text("Your PIN hasn’t changed yet.")
    assert ada.get_balance() == 40_000


def test_approved_reset_completes_while_signed_in(harness, ada, open_app):
    app = open_app(ada, "/security/reset")
    begin_reset(harness, ada)
    backdate_reset(harness, ada, days=7)
    approve_pin_reset(harness, ada)
    app.enter_reset_otp(ada.phone)
    app.fill_new_pin("New PIN", NEW_PIN)
    app.click_button("Reset PIN")
    app.expect_text("Hi, Ada")
    assert log_in(harness, ada.phone, NEW_PIN).ok
