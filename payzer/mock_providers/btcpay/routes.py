import re
from decimal import Decimal
from typing import NoReturn

from flask import Blueprint, Response, abort, jsonify, request
from flask.typing import ResponseReturnValue
from marshmallow import Schema, fields, validate

from api_server.funding.rails.crypto.settings import CryptoSettings
from api_server.web.routing import load_payload
from payzer.mock_providers.btcpay import invoices
from payzer.mock_providers.rails import outcomes
from payzer.mock_providers.rails.routes import simulate_outage
from payzer.mock_providers.rails.store import Document, begin_transaction
from shared.context import context_resource, get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

routes = Blueprint("btcpay", __name__, url_prefix="/btcpay")
_api = Blueprint("api", __name__, url_prefix="/api/v1/stores/<store_id>")
routes.register_blueprint(_api)
_ACTION_PATTERN = r"(pay \d(\.\d+)?|confirm( last)?|drop|bump|(age|monitor) \d{1,6}|expire|mark)$"


@context_resource
def _get_timed_out_amounts() -> set[str]:
    return set()


def _abort_with_error(status: int, code: str, message: str) -> NoReturn:
    response = jsonify(code=code, message=message)
    response.status_code = status
    abort(response)


@_api.url_value_preprocessor
def check_credentials(_endpoint: str | None, values: dict[str, str] | None) -> None:
    simulate_outage("btcpay")
    settings = get_settings(CryptoSettings)
    if request.headers.get("Authorization") != f"token {settings.btcpay_api_key}":
        _abort_with_error(401, "unauthenticated", "Authentication is required")
    if values and values.pop("store_id") != settings.btcpay_store_id:
        _abort_with_error(403, "missing-permission", "The key is not for this store")


def _find_invoice(invoice_id: str) -> Document:
    invoice = invoices.invoices.get(invoice_id)
    return invoice or _abort_with_error(404, "invoice-not-found", "The invoice was not found")


def _serialize_invoice(invoice: Document) -> Document:
    return {name: value for name, value in invoice.items() if name != "sandbox"}


@_api.post("/invoices")
def create_invoice() -> Document:
    payload = request.get_json()
    if not (
        isinstance(payload.get("amount"), str) and re.fullmatch(r"\d+(\.\d+)?", payload["amount"])
    ):
        _abort_with_error(400, "generic-error", "The amount must be a decimal in a string")
    if (rate := invoices.get_rate(payload.get("currency"))) is None:
        _abort_with_error(
            400, "generic-error", "Error retrieving a matching payment method or rate."
        )
    outcome = outcomes.get_simulated_outcome(int(payload["amount"].replace(".", "")))
    # Only every second request times out, so that a retry succeeds.
    if outcome is outcomes.SimulatedOutcome.TIME_OUT:
        _get_timed_out_amounts().symmetric_difference_update({payload["amount"]})
    is_timeout = payload["amount"] in _get_timed_out_amounts()
    with begin_transaction():
        invoice = invoices.create_invoice(payload, rate, outcome)
    if is_timeout:
        outcomes.simulate_timeout()
    return _serialize_invoice(invoice)


@_api.get("/invoices")
def list_invoices() -> list[Document]:
    skip, take, since = (
        request.args.get(name, default, int)
        for name, default in (("skip", 0), ("take", 50), ("startDate", 0))
    )
    page = [
        _serialize_invoice(invoice)
        for invoice in invoices.invoices.list_newest(skip, take)
        if invoice["createdTime"] >= since
    ]
    if request.args.get("includePaymentMethods") == "true":
        for invoice in page:
            invoice["paymentMethods"] = list_payment_methods(invoice["id"])
    return page


@_api.get("/invoices/<invoice_id>")
def get_invoice(invoice_id: str) -> Document:
    return _serialize_invoice(_find_invoice(invoice_id))


@_api.get("/invoices/<invoice_id>/payment-methods")
def list_payment_methods(invoice_id: str) -> list[Document]:
    invoice = _find_invoice(invoice_id)
    price = invoices.compute_coin_price(invoice)
    due = max(price - invoices.sum_payments(invoice, "Processing", "Settled"), Decimal(0))
    # Not a valid address on any network, so that no real coins can be sent to it.
    address = f"sandbox1{invoice_id}"
    method = {
        "paymentMethodId": "BTC-CHAIN",
        "destination": address,
        "paymentLink": f"bitcoin:{address}?amount={due:f}",
        "amount": f"{price:f}",
        "due": f"{due:f}",
    }
    return [method | {name: invoice["sandbox"][name] for name in ("rate", "payments")}]


@_api.get("/rates")
def list_rates() -> list[Document]:
    pair = request.args.get("currencyPair", "")
    rate = invoices.get_rate(pair.removeprefix("BTC_"))
    errors = [] if rate else ["RateUnavailable"]
    return [{"currencyPair": pair, "rate": rate and str(rate), "errors": errors}]


@routes.get("/i/<invoice_id>")
def show_checkout(invoice_id: str) -> Response:
    invoice = _find_invoice(invoice_id)
    text = f"Sandbox invoice for {invoice['currency']} {invoice['amount']}: {invoice['status']}."
    return Response(text, mimetype="text/plain")


class Actions(Schema):
    actions = fields.List(
        fields.String(validate=validate.Regexp(_ACTION_PATTERN)),
        required=True,
    )


class Market(Schema):
    factor = fields.Decimal(required=True, validate=validate.Range(0, 100))


@routes.post("/control/<deposit_id>")
def apply_invoice_actions(deposit_id: str) -> ResponseReturnValue:
    """Simulate actions of the payer, the network or an administrator on a deposit's invoice."""
    actions = load_payload(Actions(), request.get_json())["actions"]
    if not (matches := invoices.invoices.list_by_owner(deposit_id)):
        raise ApiError(ErrorCode.NOT_FOUND, "The BTCPay mock has no invoice for that id.")
    with begin_transaction():
        for action in actions:
            invoices.apply_action(matches[0]["id"], action)
    return "", 204


@routes.post("/market")
def set_market_factor() -> ResponseReturnValue:
    invoices.markets.put(
        "BTC", {"factor": str(load_payload(Market(), request.get_json())["factor"])}
    )
    return "", 204
