from typing import Any

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from marshmallow import Schema, fields, validate

from api_server.web.routing import load_payload

routes = Blueprint("rails", __name__, url_prefix="/rails")
_outages: dict[str, int | None] = {}


class Outage(Schema):
    provider = fields.String(required=True, validate=validate.OneOf(["moov", "btcpay"]))
    status = fields.Integer(load_default=None, validate=validate.Range(400, 599))


@routes.post("/outage")
def set_outage() -> ResponseReturnValue:
    """Make a provider respond to every request with `status`. Omit it to end the outage."""
    outage: dict[str, Any] = load_payload(Outage(), request.get_json())
    _outages[outage["provider"]] = outage["status"]
    return "", 204


def simulate_outage(provider: str) -> None:
    if status := _outages.get(provider):
        abort(Response(status=status))
