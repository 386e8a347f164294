"""One staff member may tighten a control. Relaxing one needs a second approver."""

import json
from datetime import UTC, datetime

import psycopg
import pytest

from api_server.ledger.limits import controls
from api_server.ledger.limits.control_changes import try_lower_caps
from api_server.payments.fx.models import Price
from api_server.payments.fx.queries import list_prices, try_raise_price
from shared.errors import ApiError
from tests.support.backoffice import (
    apply_proposal,
    approve_pending,
    create_staff_member,
    get_flash_message,
    get_page_text,
    get_proposal_id,
)
from tests.support.conversion import assign_new_tier, get_margin_bps, request_quote, store_price
from tests.support.harness import get_outcome


@pytest.fixture(scope="module")
def finance(running_harness):
    return create_staff_member(running_harness, "finance")


def get_day_cap_minor(user):
    return user.request_json("GET", "/v1/limits")["day"]["max_minor"]


def test_rate_proposal_cannot_be_approved_by_its_proposer(harness, finance, ada, chitra):
    form = {"currency": "inr", "per": "usd", "rate": "900000", "hours": 1, "reason": "Test"}
    proposal_id = get_proposal_id(
        finance.submit_action("/rates", "fix_rate", **form, confirmed="on")
    )
    assert "Set 1 USD = 900000 INR for 1 h (change: +999900.00%)" in get_page_text(
        finance.get("/approvals")
    )
    assert not finance.approve_proposal(proposal_id).ok
    assert request_quote(ada, chitra).json()["mid_rate"] == "90"
    finance.reject_proposal(proposal_id)


def test_approved_rate_applies_to_the_next_quote(harness, finance, ada, chitra):
    form = {"currency": " inr", "per": "usd", "rate": "90,5", "hours": 1, "reason": "Test"}
    approve_pending(harness, finance.submit_action("/rates", "fix_rate", **form))
    assert request_quote(ada, chitra).json()["mid_rate"] == "90.5"
    assert "operator 90.5 per USD" in get_page_text(finance.get("/rates"))


def test_rate_jump_must_be_confirmed(finance):
    form = {"currency": "inr", "per": "usd", "rate": "9", "hours": 1, "reason": "Test"}
    assert "Confirm it" in get_flash_message(finance.submit_action("/rates", "fix_rate", **form))


def test_saved_feed_file_applies_only_when_approved(harness, tmp_path):
    harness.run_sql("UPDATE rates SET source = 'exchange-api' WHERE currency = 'INR'")
    path = tmp_path / "eur.json"
    path.write_text(json.dumps({"date": str(datetime.now(UTC).date()), "eur": {"inr": 108}}))
    result = harness.run_cli("rates", "refresh", "--exchange-api", path)
    assert "INR +3.45%" in result.stdout
    query = "SELECT per_euro::float8 FROM rates WHERE currency = 'INR'"
    assert harness.run_sql(query) == [(104.4,)]
    approve_pending(harness, result)
    assert harness.run_sql(query) == [(108,)]


def test_refresh_command_runs_the_refresh_job(harness):
    harness.run_sql("DELETE FROM rates WHERE currency = 'INR'")
    assert "INR 104.4 open-exchange-rates" in " ".join(
        harness.run_cli("rates", "refresh").stdout.split()
    )


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT api.record_rates('[]', '0')",
        "UPDATE pricing SET margin_bps = 0",
        "UPDATE tiers SET day_max = NULL",
        "DELETE FROM stop_switches",
        "UPDATE stop_switches SET name = 'other'",
        "INSERT INTO markets VALUES ('currency', 'IRR', true)",
    ],
)
def test_staff_database_role_cannot_relax_a_control_directly(harness, statement):
    with (
        psycopg.connect(harness.stack.environment["PAYZER_OFFICE_DATABASE_URL"]) as connection,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        connection.execute(statement)


@pytest.mark.parametrize(
    ("price", "is_stored"),
    [
        (Price("*", "*", 60), True),
        (Price("*", "*", 49), False),
        (Price("*", "INR", 300, 10, 99), True),
        (Price("*", "INR", 400, 10, 0), False),
        (Price("*", "INR", 400, 0, 99), False),
        (Price("USD", "INR", 100, 10, 99), False),
        (Price("*", "*", 100, to_country="IN"), False),
        (Price("USD", "KES", 100), True),
    ],
)
def test_price_is_stored_immediately_only_if_no_conversion_gets_cheaper(harness, price, is_stored):
    store_price(harness, "*", "INR", 200, 10, 99)
    assert try_raise_price(price) is is_stored
    assert (price in list_prices()) is is_stored


@pytest.mark.parametrize(
    ("price", "message"),
    [
        (Price("USD", "USD", 60), "two different currencies"),
        (Price("USD", "INR", 2001), "0 to 2000"),
        (Price("*", "*", 60, 0, 5), "needs a corridor"),
        (Price("USD", "INR", 60, 0, -1), "A fixed fee is"),
    ],
)
def test_invalid_price_is_rejected(price, message):
    with pytest.raises(ApiError, match=message):
        try_raise_price(price)


def test_destination_price_set_by_command_applies_immediately(harness, ada, chitra):
    harness.run_cli("pricing", "set", "--corridor", "*", "inr", "--country=in", "--margin-bps=300")
    assert get_margin_bps(request_quote(ada, chitra)) == 300


def test_price_and_fixed_fee_raised_in_the_back_office_apply_to_the_next_quote(
    finance, ada, chitra
):
    finance.submit_action(
        "/pricing", "raise_price", to_currency="inr", margin_bps=1000, fixed_fee="1.00"
    )
    quote = request_quote(ada, chitra, 1100).json()
    assert (quote["fee"]["amount_minor"], quote["receive"]["amount_minor"]) == (100, 81_000)
    assert "any to INR any 1000 0 USD 1.00" in get_page_text(finance.get("/pricing"))


@pytest.mark.parametrize(
    ("stored_corridor", "options", "expected"),
    [
        (("USD", "INR"), "USD INR --margin-bps=120", Price("USD", "INR", 120, 25, 99)),
        (("USD", "INR"), "USD INR --fee-bps=40", Price("USD", "INR", 80, 40, 99)),
        (("*", "INR"), "* INR --margin-bps=120", Price("*", "INR", 120, 25, 99)),
        (("USD", "*"), "USD INR --margin-bps=120", Price("USD", "INR", 120, 25, 99)),
    ],
)
def test_pricing_set_keeps_omitted_components(harness, stored_corridor, options, expected):
    store_price(harness, *stored_corridor, 80, 25, 99)
    harness.run_cli("pricing", "set", "--corridor", *options.split(), check=True)
    assert expected in list_prices()


def test_proposed_price_removes_only_a_fee_entered_as_zero(harness, finance):
    store_price(harness, "USD", "INR", 80, 25, 99)
    form = {"from_currency": "USD", "to_currency": "INR", "fixed_fee": "0", "reason": "Test"}
    approve_pending(harness, finance.submit_action("/pricing", "set_price", **form))
    assert Price("USD", "INR", 80, 25, 0) in list_prices()


def test_lower_price_applies_only_when_approved(harness, finance, ada, chitra):
    assert "must be proposed" in get_flash_message(
        finance.submit_action("/pricing", "raise_price", margin_bps=10)
    )
    response = finance.submit_action("/pricing", "set_price", margin_bps=10, reason="Test")
    assert get_margin_bps(request_quote(ada, chitra)) == 50
    approve_pending(harness, response)
    assert get_margin_bps(request_quote(ada, chitra)) == 10


def test_price_is_removed_only_when_approved(harness, finance, ada, chitra):
    store_price(harness, "*", "INR", 300)
    response = finance.submit_action("/pricing", "unset_price", to_currency="inr", reason="Test")
    assert get_margin_bps(request_quote(ada, chitra)) == 300
    approve_pending(harness, response)
    assert get_margin_bps(request_quote(ada, chitra)) == 50


def test_default_price_cannot_be_removed(finance):
    assert "default" in get_flash_message(
        finance.submit_action("/pricing", "unset_price", reason="Test")
    )


@pytest.mark.parametrize(
    ("caps", "is_stored"),
    [
        ({"day_max": 99, "month_max": 5}, True),
        ({"day_max": 101}, False),
        ({"day_max": None}, False),
        ({"day_max": 1, "conversion_day_max": 201}, False),
    ],
)
def test_caps_are_stored_immediately_only_if_none_rises(harness, ada, caps, is_stored):
    tier = assign_new_tier(harness, ada, day_max=100, conversion_day_max=200)
    assert try_lower_caps(tier, caps) is is_stored
    assert get_day_cap_minor(ada) == (9900 if is_stored else 10_000)


def test_higher_cap_applies_only_when_approved(harness, finance, ada):
    tier = assign_new_tier(harness, ada, day_max=100)
    assert "must be proposed" in get_flash_message(
        finance.submit_action("/tiers", "lower_caps", tier=tier, day_max="none")
    )
    response = finance.submit_action(
        "/tiers", "define_tier", tier=tier, day_max="none", reason="Test"
    )
    assert get_day_cap_minor(ada) == 10_000
    approve_pending(harness, response)
    assert get_day_cap_minor(ada) is None


def test_new_tier_defaults_its_conversion_limits_to_twice_its_sending_limits(harness, finance):
    caps = {"payment_max": 1, "day_max": 30, "month_max": "none", "balance_max": 1, "pin_after": 1}
    approve_pending(
        harness,
        finance.submit_action("/tiers", "define_tier", tier="doubled", reason="Test", **caps),
    )
    assert "doubled 1 30 none 1 1 60 none" in get_page_text(finance.get("/tiers"))


def test_switch_is_resumed_only_when_approved(harness, finance, ada, chitra):
    finance.submit_action("/switches", "stop_corridor", to_currency="inr", reason="Test")
    result = harness.run_cli("switches", "resume", "corridor", "*", "inr")
    assert get_outcome(request_quote(ada, chitra)) == "corridor_closed"
    approve_pending(harness, result)
    assert request_quote(ada, chitra).ok


def test_stale_proposal_does_not_clear_a_later_kill_switch(harness, finance):
    finance.submit_action("/switches", "stop_country", country="in", reason="First incident")
    response = finance.submit_action("/switches", "resume", switch="country:IN", reason="Test")
    harness.run_sql("DELETE FROM stop_switches")
    controls.set_kill_switch("country in", "Second incident")
    with pytest.raises(ApiError, match="already ended"):
        approve_pending(harness, response)
    finance.reject_proposal(get_proposal_id(response))


def test_retired_currency_is_served_again_only_when_approved(harness, finance, ada):
    finance.submit_action("/markets", "retire_markets", kind="currency", codes="irr, kpw")
    result = harness.run_cli("markets", "serve", "currency", "irr")
    assert get_outcome(ada.post("/v1/cards", {"currency": "IRR"})) == "currency_not_served"
    approve_pending(harness, result)
    assert ada.post("/v1/cards", {"currency": "IRR"}).ok
    page = get_page_text(finance.get("/markets"))
    assert "IRR" in page and "KPW" not in page


def test_base_currency_cannot_be_retired(finance):
    response = finance.submit_action("/markets", "retire_markets", kind="currency", codes="usd")
    assert "always served" in get_flash_message(response)


@pytest.mark.parametrize(
    ("kind", "payload"),
    [
        ("set_rate", {"currency": "INR", "rate": "NaN", "per": "USD", "hours": 1}),
        ("set_rate", {"currency": "EUR", "rate": "1", "per": "USD", "hours": 1}),
        ("set_rate", {"currency": "INR", "rate": "90", "per": "USD"}),
        ("import_rates", {"readings": [{"currency": "INR", "per_euro": 1, "source": "operator"}]}),
        ("define_tier", {"name": "verified", "caps": {"name": 1}}),
        ("define_tier", {"name": "verified", "caps": {"day_max": -1}}),
        ("define_tier", {"name": "incomplete", "caps": {"day_max": 1}}),
        ("serve_markets", {"kind": "currency", "codes": ["ZZZ"]}),
        ("resume_switch", {"name": "payments"}),
    ],
)
def test_invalid_payload_is_rejected(harness, kind, payload):
    with pytest.raises(ApiError) as raised:
        apply_proposal(harness, kind, **payload)
    assert raised.value.code == "invalid_request"
