"""Debts, declined requests and the security screens."""

from tests.support import funding
from tests.support.accounts import NEW_PIN
from tests.support.harness import PIN, wait_until


def test_correct_micro_deposit_amounts_verify_bank_account(ben, open_app):
    app = open_app(ben, "/methods/new")
    app.get_field("Kind").select_option("us_bank")
    app.fill_field("Routing number", "0110 0001 5")
    app.fill_field("Account number", "0012345678")
    app.click_button("Add")
    app.page.get_by_text("To verify").click()
    app.click_button("Verify")
    app.fill_field("First, in cents", "0")
    app.fill_field("Second, in cents", "0")
    app.click_button("Verify")
    app.expect_text("Account verified")


def test_repaying_debt_debits_card(harness, ada, ben, open_app):
    funding.add_us_bank(ben)

    deposit = funding.create_deposit(ben, 1000, "moov")
    deposit.wait_for_status("settled")
    ben.pay(ada, 1000)
    funding.update_moov_transfer(harness, deposit, status="reversed")
    deposit.wait_for_status("returned")
    ada.pay(ben, 1500)
    app = open_app(ben)
    app.click_link("See what you owe")
    app.click_button("Repay $10.00")
    app.expect_text("Repaid")
    assert ben.get_balance() == 500


def test_decline_button_declines_request(ada, ben, open_app):
    ada.request_json(
        "POST", "/v1/requests", {"from": ben.id, "amount_minor": 100, "currency": "USD"}
    )
    app = open_app(ben)
    app.click_button("Decline")
    wait_until(lambda: ada.request_json("GET", "/v1/requests")["data"][0]["status"] == "declined")


def test_pin_change_form_changes_pin(ben, open_app):
    app = open_app(ben)
    app.click_link("Profile")
    app.click_link("Security")
    app.click_link("Change PIN")
    for label, pin in (("Current PIN", PIN), ("New PIN", NEW_PIN), ("Type it again", NEW_PIN)):
        app.fill_field(label, pin)
    app.click_button("Change PIN")
    app.expect_text("PIN changed")
    assert ben.post("/v1/users/me/pin/check", {"pin": NEW_PIN}).ok


def test_phone_change_form_changes_phone(harness, ben, open_app):
    app = open_app(ben, "/security")
    app.click_link("Change phone")
    phone = harness.generate_phone("GB")
    app.get_field("Country").select_option("GB")
    app.fill_field("New phone number", phone.replace("+44", "0"))
    app.click_button("Text me a code")
    app.expect_text("We texted a code")
    app.fill_field("Code", app.get_latest_otp(phone))
    app.fill_field("PIN", PIN)
    app.click_button("Change number")
    app.expect_text("Number changed")
    assert harness.run_sql("SELECT phone FROM users WHERE id = %s", ben.id) == [(phone,)]


def test_data_export_contains_phone(ben, open_app):
    app = open_app(ben, "/security")

    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download your data").click()
    assert ben.phone in download.value.path().read_text()


def test_closing_account_signs_out_and_erases_phone(harness, ben, open_app):
    app = open_app(ben, "/security")
    app.click_button("Close account")
    app.fill_field("PIN", PIN)
    app.click_button("Close account for good")
    app.expect_sign_in()
    assert harness.run_sql("SELECT phone FROM users WHERE id = %s", ben.id) == [(None,)]
