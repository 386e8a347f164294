"""End-to-end user flows in Chromium."""

import io
import re

from PIL import Image
from playwright.sync_api import expect

from tests.support import funding
from tests.support.harness import PIN, wait_until
from tests.wallet_app.card_form import fill_card_form


def test_cross_border_flow_from_signup_to_refund_succeeds(harness, open_app):
    ada, jonas = open_app(), open_app(locale="de-DE")
    ada_phone, jonas_phone = harness.generate_phone("US"), harness.generate_phone("DE")
    ada.sign_up(ada_phone, "Ada Example")
    jonas.sign_up(jonas_phone, "Jonas Beispiel")

    jonas.click_link("Add money")
    jonas.fill_field("You add", "1.250,50")
    jonas.click_button("Continue")
    ada.click_link("Add money")
    ada.fill_field("You add", "200")
    ada.page.get_by_label("Card or US bank").check()
    ada.page.get_by_role("button", name="Add a payment method").click()
    requests = []
    ada.page.on("request", requests.append)
    fill_card_form(ada, "4111111111111111")
    ada.click_button("Add")
    ada.expect_text("From Visa")
    card_number_urls = [
        request.url for request in requests if "4111111111111111" in (request.post_data or "")
    ]
    assert [url.startswith(harness.stack.sandbox_url) for url in card_number_urls] == [True]
    ada.click_button("Add $200.00")
    for app, balance in ((jonas, "1.250,50 €"), (ada, "$200.00")):
        app.expect_text("Added to your card")
        app.click_link("Done")
        expect(app.page.get_by_role("list", name="Your cards")).to_contain_text(balance)

    ada.click_link("Send")
    ada.fill_field("Name or phone number", jonas_phone)
    ada.click_link("Jonas B.")
    ada.expect_text("New: check the name")
    ada.fill_field("You send", "5")
    ada.fill_field("They get", "40")
    ada.fill_field("Note", "<b>Tickets & more")
    ada.click_button("Review")
    review = ada.page.get_by_role("dialog")
    expect(review).to_contain_text(re.compile(r"€40\.00to Jonas B\..*Rate held for[01]:\d\d"))
    send_button = review.get_by_role("button", name="Send $")
    cost = send_button.inner_text().removeprefix("Send ")
    send_button.click()
    ada.expect_text("Sent to Jonas B.")
    jonas.expect_text("Ada Example sent you 40,00 €")
    jonas.expect_text("1.290,50 €")
    entries_query = (
        "SELECT amount_minor FROM entries e JOIN users u ON u.id = e.user_id WHERE phone = %s"
    )
    assert sorted(row[0] for row in harness.run_sql(entries_query, ada_phone)) == [
        -int(re.sub(r"\D", "", cost)),
        20_000,
    ]

    ada.click_link("Done")
    ada.click_link("Request")
    ada.fill_field("Name or phone number", "jon")
    ada.click_link("Jonas B.")
    ada.fill_field("You get", "12.50")
    ada.click_button("Request $12.50")
    ada.expect_text("Waiting")
    jonas.expect_text("Ada Example asks for 12,50 $")
    jonas.click_link("Pay")
    jonas.click_button("Review")
    jonas.page.get_by_role("dialog").get_by_role("button", name="Pay").click()
    expect(ada.page.get_by_text("Paid", exact=True)).to_be_visible()

    jonas.click_link("Done")
    jonas.click_link("Ada Example Received · <b>Tickets & more")
    jonas.click_link("Refund")
    jonas.fill_field("You refund", "15,5")
    jonas.click_button("Review")
    jonas.page.get_by_role("dialog").get_by_role("button", name="Refund 15,50").click()
    jonas.expect_text("Refunded to Ada Example")
    ada.expect_text("Jonas Beispiel refunded you $")


def test_crypto_deposit_shows_address_and_can_be_cancelled(ada, open_app):
    app = open_app(ada, "/add")
    app.fill_field("You add", "9.12")
    app.page.get_by_label("Crypto").check()
    app.click_button("Continue")
    expect(app.page.get_by_role("img", name="QR code")).to_be_visible()
    app.expect_text(
        ada.request_json("GET", "/v1/deposits")["data"][0]["instructions"]["addresses"][0][
            "address"
        ]
    )
    app.click_button("Cancel")
    app.get_button("Cancel deposit").press("Enter")
    app.expect_text("Cancelled")


def test_withdrawal_with_pin_debits_card(ada, open_app):
    funding.add_bank_account(ada)
    app = open_app(ada)
    app.click_link("Withdraw")
    app.fill_field("You withdraw", "$25")
    app.click_button("Withdraw $25.00")
    app.fill_field("PIN", PIN)
    app.expect_text("Started")
    assert ada.get_balance() == 37_500


def test_move_to_new_card_credits_fixed_receive_amount(ada, open_app):
    app = open_app(ada, "/cards/new")
    app.get_field("Currency").select_option("KWD")
    app.fill_field("Name", "Gulf")
    app.click_button("Open card")
    app.expect_text("Total in")
    app.open_path("/move")
    app.fill_field("You move", "10")
    app.fill_field("Arrives", "1.234")
    app.click_button("Review")
    app.page.get_by_role("dialog").get_by_role("button", name="Move").click()
    app.expect_text("Moved to Gulf")
    assert [card["balance_minor"] for card in ada.list_cards() if card["name"] == "Gulf"] == [1234]


def test_uploaded_picture_is_displayed(ada, open_app):
    app = open_app(ada, "/profile")
    app.click_button("Change picture")
    photo = io.BytesIO()
    Image.new("RGB", (300, 200), "teal").save(photo, "PNG")
    upload = {"name": "me.png", "mimeType": "image/png", "buffer": photo.getvalue()}
    app.page.locator("[type=file]").set_input_files(upload)
    wait_until(lambda: app.page.locator("main img").evaluate("(image) => image.naturalWidth"))


def test_csv_statement_download_contains_balance(ada, open_app):
    app = open_app(ada, "/profile")
    app.click_link("Statements")
    app.expect_text("Balance so far")
    with app.page.expect_download() as download:
        app.click_button("CSV")
    assert "400.00" in download.value.path().read_text()


def test_scrolling_activity_fetches_next_page(ada, ben, open_app):
    for _ in range(35):
        ada.pay(ben, 1)
    app = open_app(ada, "/activity")
    rows = app.page.get_by_role("main").get_by_role("listitem")
    expect(rows).to_have_count(30)
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(36)


def test_activity_filters_restrict_rows(ada, ben, open_app):
    ada.pay(ben, 1)
    app = open_app(ada, "/activity")
    rows = app.page.get_by_role("main").get_by_role("listitem")
    expect(rows).to_have_count(2)
    app.get_field("Type").select_option("Play money")
    expect(rows).to_have_count(1)
    app.get_field("Person").select_option("Ben E.")
    app.expect_text("Nothing matches these filters.")


def test_keyboard_only_payment_succeeds(ada, ben, open_app):
    app = open_app(ada, "/send")
    keyboard = app.page.keyboard
    expect(app.get_field("Name or phone number")).to_be_focused()
    keyboard.type(ben.phone)
    app.expect_text("Ben E.")
    keyboard.press("Enter")
    expect(app.get_field("You send")).to_be_focused()
    keyboard.type("3.21")
    expect(app.get_button("Review")).to_be_enabled()
    keyboard.press("Enter")
    # A repeated Enter must not confirm the payment.
    expect(app.page.get_by_role("heading", name="Review")).to_be_focused()
    for key in ("Enter", "Tab", "Tab"):
        keyboard.press(key)
    assert ben.get_balance() == 0
    keyboard.press("Enter")
    expect(app.page.get_by_role("heading", name="All done")).to_be_focused()
    assert ben.get_balance() == 321
