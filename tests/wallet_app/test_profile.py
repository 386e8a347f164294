from tests.support.harness import PIN, wait_until


def test_verified_users_rename_is_shown_as_pending_and_can_be_withdrawn(harness, ben, open_app):
    harness.run_sql("UPDATE users SET tier = 'verified' WHERE id = %s", ben.id)
    ben.request_json("PATCH", "/v1/users/me", {"name": "Other Name"})
    app = open_app(ben, "/profile")
    app.expect_text("Support is reviewing your new name")
    app.click_button("Keep my current name")
    wait_until(
        lambda: not harness.run_sql("SELECT 1 FROM rename_requests WHERE user_id = %s", ben.id)
    )


def test_closing_offers_to_return_received_payments(ada, ben, open_app):
    ada.pay(ben, 500)
    app = open_app(ben, "/security")
    app.click_button("Close account")
    app.fill_field("PIN", PIN)
    app.click_button("Close account for good")
    app.expect_text("You can return them to their senders.")
    app.fill_field("PIN", PIN)
    app.click_button("Return the payments and close")
    app.expect_sign_in()
    assert ada.get_balance() == 40_000
