"""Each rejection or restriction explains itself and offers a next step."""

import re
from decimal import Decimal

from playwright.sync_api import expect

from payzer.mock_providers.rails.sample_numbers import derive_account_number
from shared.pictures import PICTURE_BYTES_MAX
from tests.support import funding
from tests.support.backoffice import apply_proposal
from tests.support.conversion import assign_new_tier, open_card, pay_quote, request_move_quote
from tests.wallet_app.card_form import fill_card_form


def test_cancelling_request_replaces_open_pay_screen(ada, ben, open_app):
    request = ben.request_json(
        "POST", "/v1/requests", {"from": ada.id, "amount_minor": 500, "currency": "USD"}
    )
    app = open_app(ada, f"/requests/{request['id']}/pay")
    app.click_button("Review")
    expect(app.get_button("Pay $5.00")).to_be_enabled()
    assert ben.post(f"/v1/requests/{request['id']}/cancel").ok
    app.expect_text("This request was cancelled")
    expect(app.get_button("Pay $5.00")).to_have_count(0)


def test_people_search_hides_previous_result_while_loading(harness, ada, ben, open_app):
    app = open_app(ada, "/send")
    app.fill_field("Name or phone number", ben.phone)
    app.expect_text("Ben E.")
    app.page.route("**/v1/people/search?*", lambda _: None)
    with app.page.expect_request("**/v1/people/search?*"):
        app.fill_field("Name or phone number", harness.generate_phone())
    app.expect_no_text("Ben E.")


def test_same_currency_payment_outlives_its_quote(harness, ada, ben, open_app):
    app = open_app(ada, f"/send/{ben.id}")
    app.review_payment("5")
    expect(app.get_button("Send $5.00")).to_be_enabled()
    harness.run_sql("DELETE FROM quotes WHERE user_id = %s", ada.id)
    app.click_button("Send $5.00")
    app.expect_text("All done")
    assert ben.get_balance() == 500


def test_receive_amount_can_be_typed_first_in_selected_currency(ada, ben, open_app):
    rupee_card_id = open_card(ben, "INR")
    app = open_app(ada, f"/send/{ben.id}")
    app.get_field("They get: currency").select_option("INR")
    app.fill_field("They get", "500")
    app.click_button("Review")
    app.page.get_by_role("button", name=re.compile(r"^Send \$")).click()
    app.expect_text("All done")
    assert ben.get_balance(rupee_card_id) == 50_000


def test_daily_limit_rejection_says_when_amount_fits(harness, ada, ben, open_app):
    assign_new_tier(harness, ada, day_max=10)
    assert ada.pay(ben, 800).ok
    app = open_app(ada, f"/send/{ben.id}")
    app.review_payment("5")
    app.click_button("Send $5.00")
    app.expect_text("The earliest you can send this amount is")
    app.click_link("See your limits")
    app.expect_text("$8.00 frees up")


def test_limits_screen_shows_next_tier(ada, open_app):
    next_tier = ada.request_json("GET", "/v1/limits")["next_tier"]
    section = open_app(ada, "/limits").page.get_by_role("region", name="Next level: Verified")
    expect(section).to_contain_text(f"${Decimal(next_tier['day_max_minor']) / 100:,.2f}")
    expect(section).to_contain_text(next_tier["instructions"])


def test_tier_change_updates_open_app(harness, ada, open_app):
    app = open_app(ada, "/limits")
    app.expect_text("Your level: Unverified")
    apply_proposal(harness, "set_tier", user_id=ada.id, tier="verified")
    app.expect_text("Your level: Verified")


def test_closed_card_keeps_statements_and_activity(ada, open_app):
    card_id = ada.request_json("POST", "/v1/cards", {"currency": "USD", "name": "Trip"})["id"]
    money = {"amount_minor": 700, "currency": "USD"}
    ada.request_json("POST", "/v1/transfers", money | {"to_card_id": card_id})
    ada.request_json(
        "POST", "/v1/transfers", money | {"card_id": card_id, "to_card_id": ada.card_id}
    )
    assert ada.request("DELETE", f"/v1/cards/{card_id}").ok
    app = open_app(ada, "/cards")
    app.click_link("Trip")
    app.click_link("Statements")
    expect(app.page.get_by_role("main")).to_contain_text("Money in$7.00")
    app.page.go_back()
    app.click_link("Activity")
    expect(app.get_row("Trip (closed)")).to_have_count(2)


def test_card_with_unconvertible_balance_can_be_closed(ada, open_app):
    card_id = open_card(ada, "INR")
    order = {"to_card_id": card_id, "currency": "USD", "receive_amount_minor": 50}
    assert pay_quote(ada, ada.post("/v1/quotes", order)).ok
    app = open_app(ada, f"/cards/{card_id}")
    app.click_button("Close card")
    app.get_button("Give up ₹0.50 and close").press("Enter")
    app.expect_text("Small balance given up")
    assert len(ada.list_cards()) == 1


def test_closing_card_with_movable_balance_leads_to_move(ada, open_app):
    card_id = open_card(ada, "INR")
    assert pay_quote(ada, request_move_quote(ada, card_id, 500)).ok
    app = open_app(ada, f"/cards/{card_id}?close")
    app.click_link("Move money")
    expect(app.page.get_by_label("You move in INR")).to_be_visible()


def test_last_yen_of_payment_can_be_refunded(harness, ada, open_app):
    payee = harness.create_user(country="JP")
    order = {"to": payee.id, "currency": "USD", "receive_amount_minor": 1}
    payment = pay_quote(ada, ada.post("/v1/quotes", order)).json()
    app = open_app(payee, f"/activity/{payment['id']}/refund")
    app.click_button("Review")
    app.click_button("Refund ¥1")
    app.expect_text("All done")


def test_credit_card_added_from_withdraw_is_explained(ada, open_app):
    app = open_app(ada, "/withdraw")
    app.page.get_by_role("button", name="Add a payment method").click()
    fill_card_form(app, "5555 5555 5555 4444")
    app.click_button("Add")
    app.expect_text("This card can’t receive withdrawals.")
    expect(app.page.get_by_role("button", name="Add another payment method")).to_be_visible()


def test_last_wrong_verification_offers_new_payments(ada, open_app):
    method = funding.add_method(
        ada, **funding.US_BANK | {"account_number": derive_account_number(ada.id)}
    )
    for _ in range(2):
        ada.post(f"/v1/payment-methods/{method['id']}/verify", {"amounts_minor": [1, 2]})
    app = open_app(ada, "/withdraw")
    app.page.get_by_text("Verify it to use it.").click()
    app.get_button("Verify").press("Enter")
    app.fill_field("First, in cents", "1")
    app.fill_field("Second, in cents", "2")
    app.click_button("Verify")
    app.click_button("Send new verification payments")
    app.expect_text("Verify it to use it.")


def test_invalid_field_is_named_by_its_label(ada, open_app):
    app = open_app(ada, "/methods/new")
    app.get_field("Kind").select_option("bank_account")
    app.fill_field("Account number", "12345678")
    app.fill_field("Bank code", "123456789")
    app.click_button("Add")
    expect(app.page.get_by_role("main").get_by_role("alert")).to_contain_text(
        "Check the bank code."
    )


def test_oversized_picture_error_has_no_byte_count(ada, open_app):
    app = open_app(ada, "/profile")
    problem = {"title": "", "status": 413, "code": "body_too_large", "detail": "52445184 bytes"}
    app.page.route(
        "**/v1/users/me/picture",
        lambda route: route.fulfill(
            status=413, json=problem, content_type="application/problem+json"
        ),
    )
    app.click_button("Change picture")
    picture = {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"x"}
    app.page.locator("[type=file]").set_input_files(picture)
    app.expect_text(f"Choose one under {PICTURE_BYTES_MAX >> 20} MB.")
