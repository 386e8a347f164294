"""Sets up rates and prices directly, as the schema's owner, and requests and pays quotes."""

import uuid

from api_server.infrastructure import database
from api_server.payments.fx.rates import select_readings


def store_price(
    harness, from_currency, to_currency, margin_bps, fee_bps=0, fixed_minor=0, country="*"
):
    harness.run_sql(
        "SELECT core.store_price_rule(ROW(%s, %s, %s, %s, %s, %s)::pricing)",
        *(from_currency, to_currency, margin_bps, fee_bps, fixed_minor, country),
    )


def record_feeds(harness, feeds):
    """Record parsed feeds as the worker does. Returns the currencies whose reading was stored."""
    readings = database.encode_json(select_readings(feeds))
    return [row[0] for row in harness.run_sql("SELECT api.record_rates(%s, '5 minutes')", readings)]


def move_rate(harness, currency, percent):
    harness.sandbox.request_json("POST", "/rates/move", {"currency": currency, "percent": percent})


def reset_conversion(harness):
    """Restore the sandbox's prices, kill switches, markets and rates."""
    harness.run_sql(
        "DELETE FROM pricing; INSERT INTO pricing VALUES ('*', '*', 50, 0, 0);"
        "DELETE FROM stop_switches; DELETE FROM markets; DELETE FROM rate_closes;"
        "DELETE FROM rates WHERE currency <> 'EUR'"
    )
    harness.sandbox.request_json("POST", "/rates/reset")


def assign_new_tier(harness, user, **caps):
    """Put `user` in a new tier that has only `caps`. Returns its name."""
    name = f"tier-{uuid.uuid4().hex[:8]}"
    harness.run_sql(
        "SELECT core.store_tier_change(%s)", database.encode_json({"name": name, "caps": caps})
    )
    harness.run_sql("UPDATE users SET tier = %s WHERE id = %s", name, user.id)
    return name


def open_card(user, currency):
    return user.request_json("POST", "/v1/cards", {"currency": currency})["id"]


def request_quote(payer, payee, amount_minor=1000, currency=None):
    order = {"to": payee.id, "currency": currency or payer.currency, "amount_minor": amount_minor}
    return payer.post("/v1/quotes", order)


def request_move_quote(user, to_card_id, amount_minor, currency="USD"):
    order = {"to_card_id": to_card_id, "currency": currency, "amount_minor": amount_minor}
    return user.post("/v1/quotes", order)


def pay_quote(payer, quote_response):
    assert quote_response.ok, quote_response.text
    return payer.post("/v1/transfers", {"quote_id": quote_response.json()["id"]})


def get_margin_bps(quote_response):
    assert quote_response.ok, quote_response.text
    quote = quote_response.json()
    return round((1 - float(quote["rate"]) / float(quote["mid_rate"])) * 10_000)
