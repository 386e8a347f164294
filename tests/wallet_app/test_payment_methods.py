"""The hosted card form, ACH debit authorization and new micro-deposits."""

from payzer.mock_providers.rails.sample_numbers import derive_account_number, derive_card_number
from tests.support import funding
from tests.support.harness import wait_until
from tests.wallet_app.card_form import fill_card_form


def count_methods(user):
    return len(user.request_json("GET", "/v1/payment-methods")["data"])


def test_card_is_added_without_pci_attestation(harness, ben, open_app):
    app = open_app(ben, "/methods/new")
    with funding.set_moov_options(harness, is_pci_attested=False):
        fill_card_form(app, derive_card_number(ben.id))
        app.click_button("Add")
        app.expect_text("Payment method added")
    assert count_methods(ben) == 1


def test_invalid_card_number_shows_error_and_can_be_corrected(ben, open_app):
    app = open_app(ben, "/methods/new")
    fields = fill_card_form(app, "4111 1111 1111 1112")
    app.click_button("Add")
    app.expect_text("Check its details")
    fields.get_by_label("Card number").fill(derive_card_number(ben.id))
    fields.get_by_label("Card number").press("Enter")
    app.expect_text("Payment method added")


def test_card_is_recovered_when_call_after_hosted_form_is_lost(ben, open_app):
    app = open_app(ben, "/methods/new")
    fill_card_form(app, derive_card_number(ben.id))
    app.page.route("**/v1/payment-methods", lambda route: route.abort(), times=1)
    app.click_button("Add")
    app.expect_text("Payment method added")
    assert count_methods(ben) == 1


def test_first_bank_deposit_requires_debit_authorization(ben, open_app):
    method = funding.add_us_bank(ben, is_authorized=False)
    app = open_app(ben, "/add")
    app.fill_field("You add", "10")
    app.page.get_by_label("Card or US bank").check()
    app.expect_text("2 to 3 banking days")
    app.click_button("Continue")
    app.expect_text(f"bank account ending in {method['last_digits']}")
    app.click_button("I agree")
    app.click_button("Add $10.00")
    app.expect_text("Added to your card")


def test_expired_micro_deposits_can_be_sent_again(harness, ben, open_app):
    funding.add_method(ben, **funding.US_BANK | {"account_number": derive_account_number(ben.id)})
    harness.sandbox.request_json("POST", f"/moov/expire-micro-deposits/{ben.id}")
    wait_until(
        lambda: ben.request_json("GET", "/v1/payment-methods")["data"][0]["status"] == "unusable"
    )
    app = open_app(ben, "/methods")
    app.page.get_by_text("Sandbox Savings").click()
    app.click_button("Send new verification payments")
    app.expect_text("To verify")
