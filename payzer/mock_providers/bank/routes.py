from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from marshmallow import Schema, fields, validate

from api_server.funding.rails.bank.settings import BankSettings
from api_server.web.fields import AMOUNT_MINOR_MAX, Currency, Text
from api_server.web.routing import load_payload
from payzer.mock_providers.bank import formats, ledger, simulator
from payzer.mock_providers.rails.store import begin_transaction
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

routes = Blueprint("bank", __name__, url_prefix="/bank")
routes.before_request(simulator.require_sandbox_database)


class SimulatorSwitch(Schema):
    on = fields.Boolean(required=True)


class Payment(Schema):
    currency = Currency(required=True)
    amount_minor = fields.Integer(
        required=True, strict=True, validate=validate.Range(-AMOUNT_MINOR_MAX, AMOUNT_MINOR_MAX)
    )
    text = Text("As the payer typed it.", "Top-up", length_max=140, required=True)


class StatementQuery(Schema):
    currency = Currency(required=True)
    format = fields.String(load_default="camt053", validate=validate.OneOf(["camt053", "mt940"]))
    lines = fields.Integer(load_default=1000, validate=validate.Range(1, 100_000))


def _get_account_number(currency: str) -> str:
    if (account := get_settings(BankSettings).accounts.get(currency)) is None:
        raise ApiError(ErrorCode.NOT_FOUND, f"The sandbox has no bank account in {currency}.")
    return account.number


@routes.post("/autopilot")
def switch_simulator() -> ResponseReturnValue:
    simulator.set_enabled(load_payload(SimulatorSwitch(), request.get_json())["on"])
    return "", 204


@routes.post("/payments")
def book_payment() -> ResponseReturnValue:
    """A transfer into the operator's account or, if negative, out of it."""
    payment = load_payload(Payment(), request.get_json())
    _get_account_number(payment["currency"])
    with begin_transaction():
        ledger.book_line(**payment)
    return "", 204


@routes.get("/statement")
def issue_statement() -> Response:
    query = load_payload(StatementQuery(), request.args.to_dict())
    currency = query["currency"]
    if not (lines := ledger.list_last_lines(currency, query["lines"])):
        raise ApiError(ErrorCode.NOT_FOUND, f"Nothing has moved on the {currency} account.")
    write = formats.write_mt940 if query["format"] == "mt940" else formats.write_camt_053
    parts = write(
        _get_account_number(currency),
        currency,
        lines[0]["before_minor"],
        ledger.build_movements(lines),
    )
    return Response("".join(parts), mimetype="text/plain")
