"""Activity search, contacts who share a name, and the statement summary."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("search_text", ["CINEMA", "12.50"])
def test_search_filters_activity_and_survives_reload(ada, ben, open_app, search_text):
    assert ada.pay(ben, 1250, note="Cinema").ok and ada.pay(ben, 300, note="Coffee").ok
    app = open_app(ada, "/activity")
    app.expect_text("Coffee")
    app.fill_field("Note, amount or reference", search_text)
    app.expect_no_text("Coffee")
    app.page.reload()
    expect(app.get_row("")).to_have_count(1)
    app.expect_text("Cinema")


def test_contacts_with_same_name_show_their_numbers(harness, ada, open_app):
    namesakes = [harness.create_user(100, name="Sam Lee") for _ in range(2)]
    for user in namesakes:
        assert user.pay(ada, 100).ok
    app = open_app(ada, "/activity")
    for user in namesakes:
        expect(app.get_row(user.phone[-4:])).to_contain_text("Sam Lee")
        expect(app.get_field("Person").locator(f"[value='{user.id}']")).to_contain_text(
            user.phone[-4:]
        )


def test_statement_summary_follows_payment_without_downloading_lines(ada, ben, open_app):
    app = open_app(ben, "/statements")
    app.expect_text("Balance so far")
    assert ada.pay(ben, 700).ok
    expect(app.page.get_by_role("main")).to_contain_text("Balance so far$7.00")
    urls = app.page.evaluate("performance.getEntriesByType('resource').map(({name}) => name)")
    assert {url.rpartition("/")[2] for url in urls if "/statements/" in url} == {"summary"}
