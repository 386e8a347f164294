"""The three feeds, which publish the same rates, and the endpoints that control them."""

from datetime import UTC, datetime
from decimal import Decimal

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from marshmallow import Schema, fields, validate

from api_server.payments.fx.rates import refresh_rates
from api_server.payments.fx.settings import FxSettings
from api_server.web.fields import Currency
from api_server.web.routing import load_payload
from payzer.mock_providers.rails.store import DocumentStore
from payzer.mock_providers.rates.samples import ECB_CURRENCIES, PER_EURO
from shared.context import context_resource, get_settings

routes = Blueprint("rates", __name__, url_prefix="/rates")
_ERROR_MESSAGES = {403: "access_restricted", 429: "not_allowed"}


@context_resource
def _get_store() -> DocumentStore:
    """`moved_rates` maps a currency to its rate per euro; `intraday` holds `IntradayOptions`."""
    return DocumentStore("rates")


class RateMove(Schema):
    currency = Currency(required=True, validate=validate.OneOf(PER_EURO, error="Has no mock rate."))
    percent = fields.Decimal(required=True, validate=validate.Range(-90, 1000))


class IntradayOptions(Schema):
    delay_seconds = fields.Integer(load_default=0, validate=validate.Range(0, 10**7))
    status = fields.Integer(load_default=None, validate=validate.OneOf(_ERROR_MESSAGES))


def _get_rates_per_euro() -> dict[str, Decimal]:
    moved_rates = _get_store().get("moved_rates") or {}
    return PER_EURO | {code: Decimal(rate) for code, rate in moved_rates.items()}


def _format_json_members(rates: dict[str, Decimal]) -> str:
    """A JSON library would serialize the decimals as floats or strings."""
    return ", ".join(f'"{code}": {rate.normalize():f}' for code, rate in rates.items())


def _build_error(status: int, message: str) -> ResponseReturnValue:
    description = message.replace("_", " ").capitalize()
    return {"error": True, "status": status, "message": message, "description": description}, status


@routes.get("/api/latest.json")
def get_open_exchange_rates() -> ResponseReturnValue:
    app_id = request.args.get("app_id") or (request.authorization and request.authorization.token)
    if app_id != get_settings(FxSettings).open_exchange_rates_app_id:
        return _build_error(401, "invalid_app_id" if app_id else "missing_app_id")
    options = _get_store().get("intraday") or {}
    if status := options.get("status"):
        return _build_error(status, _ERROR_MESSAGES[status])
    per_euro = _get_rates_per_euro() | {"EUR": Decimal(1)}
    per_dollar = {code: round(rate / per_euro["USD"], 12) for code, rate in per_euro.items()}
    timestamp = int(datetime.now(UTC).timestamp()) - options.get("delay_seconds", 0)
    members = _format_json_members(per_dollar)
    body = f'{{"timestamp": {timestamp}, "base": "USD", "rates": {{{members}}}}}'
    return Response(body, mimetype="application/json")


@routes.get("/eur.json")
def get_exchange_api_rates() -> Response:
    members = _format_json_members(_get_rates_per_euro()).lower()
    today = datetime.now(UTC).date()
    body = f'{{"date": "{today}", "eur": {{"eur": 1, "btc": 1.1e-05, {members}}}}}'
    return Response(body, mimetype="application/json")


@routes.get("/eurofxref-daily.xml")
def get_ecb_rates() -> Response:
    per_euro = _get_rates_per_euro()
    cubes = "".join(f"<Cube currency='{code}' rate='{per_euro[code]}'/>" for code in ECB_CURRENCIES)
    body = (
        '<?xml version="1.0" encoding="UTF-8"?>'
        '<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01" '
        'xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">'
        f"<Cube><Cube time='{datetime.now(UTC).date()}'>{cubes}</Cube></Cube></gesmes:Envelope>"
    )
    return Response(body, mimetype="text/xml")


@routes.post("/move")
def move_rate() -> ResponseReturnValue:
    """Change how much of `currency` one euro buys by `percent`, and refresh the wallet's rates."""
    move = load_payload(RateMove(), request.get_json())
    currency = move["currency"]
    per_euro = f"{_get_rates_per_euro()[currency] * (1 + move['percent'] / 100):.12g}"
    _get_store().put("moved_rates", (_get_store().get("moved_rates") or {}) | {currency: per_euro})
    refresh_rates()
    return {"per_euro": per_euro, "detail": f"One euro now buys {per_euro} {currency}."}


@routes.post("/intraday")
def configure_intraday_feed() -> ResponseReturnValue:
    """Make the intraday feed lag by `delay_seconds`, or fail with `status`. `{}` restores it."""
    _get_store().put("intraday", load_payload(IntradayOptions(), request.get_json()))
    return "", 204


@routes.post("/reset")
def reset_feeds() -> ResponseReturnValue:
    """Restore the sample rates and the intraday feed, and refresh the wallet's rates."""
    _get_store().remove("moved_rates")
    _get_store().remove("intraday")
    refresh_rates()
    return "", 204
