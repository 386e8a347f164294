"""Markets in live mode. Each test switches the mode inside a transaction that is rolled back."""

import pytest

from db.migrate import HERE
from tests.support.conversion import open_card, pay_quote, request_move_quote


@pytest.fixture
def live_connection(harness):
    with (
        harness.stack.connect_as_owner() as connection,
        connection.transaction(force_rollback=True),
    ):
        connection.execute("SET LOCAL session_replication_role = replica")
        connection.execute("UPDATE platform SET mode = 'live'")
        yield connection


def fetch_value(connection, expression):
    return connection.execute(f"SELECT {expression}").fetchone()[0]


def fetch_listed_codes(connection, call, member):
    return fetch_value(connection, f"ARRAY(SELECT {member}::text FROM {call})")


def test_new_database_lists_only_the_base_currency(live_connection):
    assert fetch_listed_codes(live_connection, "api.list_currencies()", "code") == ["USD"]
    assert fetch_listed_codes(live_connection, "api.list_rates(NULL)", "currency") == ["USD"]


def test_currency_is_served_once_it_is_added(live_connection):
    live_connection.execute("INSERT INTO markets VALUES ('currency', 'INR', true)")
    assert fetch_value(live_connection, "api.is_currency_served('INR')")
    assert not fetch_value(live_connection, "api.is_currency_served('KPW')")


def test_first_card_falls_back_to_the_base_currency(live_connection):
    assert fetch_value(live_connection, "core.choose_first_currency('INR')") == "USD"


def test_payout_country_is_rejected_unless_it_is_added(live_connection):
    live_connection.execute("INSERT INTO markets VALUES ('country', 'DE', true)")
    errors = fetch_value(
        live_connection, "ARRAY[core.get_payout_error('DE'), core.get_payout_error('RU')]"
    )
    assert errors == [None, "payout_country_not_served"]


def test_upgrade_serves_the_currencies_in_use_except_sanctioned_ones(ada, live_connection):
    for currency in ("CHF", "IRR"):
        assert pay_quote(ada, request_move_quote(ada, open_card(ada, currency), 100)).ok
    live_connection.execute("CREATE SCHEMA upgraded; SET LOCAL search_path = upgraded, public")
    live_connection.execute((HERE / "revisions/0002/040_fx_markets.sql").read_text())
    markets = dict(
        live_connection.execute("SELECT code, is_served FROM upgraded.markets").fetchall()
    )
    assert [markets.get(code) for code in ("CHF", "US", "IRR", "WST")] == [True, True, False, None]
