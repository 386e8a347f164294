"""Deposit holds and account reviews in Chromium."""

from payzer.mock_providers.rails.sample_numbers import derive_card_number
from tests.support.funding import (
    add_card,
    create_debt,
    create_deposit,
    make_holds_due,
    pause_bank_simulator,
)


def test_held_deposit_shows_release_date_until_released(harness, open_app, ben):
    add_card(ben)
    with harness.start_api(deposit_holds="moov:*:7d") as url:
        release_at = create_deposit(ben.clone_for_url(url), 5000, "moov").wait_for_status(
            "settled"
        )["release_at"]
    app = open_app(ben)
    expected_date = app.page.evaluate(
        "time => new Date(time).toLocaleDateString(undefined, {dateStyle: 'medium'})", release_at
    )
    app.page.get_by_text(f"Available {expected_date}").click()
    app.expect_text(f"You can use it from {expected_date}")
    make_holds_due(harness, ben)
    app.expect_text("Added to your card")


def test_linked_account_can_request_review(harness, open_app, ada, ben):
    add_card(ben)
    with pause_bank_simulator(harness):
        create_debt(ben, ada, 3000)
    add_card(ada, derive_card_number(ben.id))
    app = open_app(ada)
    app.page.get_by_role("button", name="That account").click()
    app.expect_text("You asked us to review this")
    assert ada.request_json("GET", "/v1/account-review")["requested_at"]
