from flask import Blueprint, Response, request
from marshmallow import Schema

from api_server.identity.phones import Phone
from api_server.ledger.cards.queries import credit_test_funds
from api_server.web.fields import Amount
from api_server.web.routing import load_payload

routes = Blueprint("faucet", __name__)


class FaucetRequest(Schema):
    phone = Phone(required=True)
    amount_minor = Amount(required=True)


@routes.post("/faucet")
def create_test_credit() -> Response:
    """Credit test funds to the primary card of a number's owner, through the ledger."""
    receipt = credit_test_funds(**load_payload(FaucetRequest(), request.get_json()))
    return Response(receipt.body, 201, content_type="application/json")
