import re
from typing import Any

import phonenumbers
from flask import Blueprint, Response, request
from marshmallow import Schema, fields, validate
from sqlalchemy import ColumnElement, select

from api_server import webapp
from api_server.identity.phones import Phone
from api_server.infrastructure import database
from api_server.infrastructure.currencies import format_amount, get_exponents
from api_server.infrastructure.database.tables import cards, users
from api_server.ledger.cards.queries import credit_test_funds
from api_server.web.routing import load_payload
from payzer.mock_providers.home.demo_users import DEMO_PIN, DEMO_USERS
from payzer.mock_providers.pages import render_page
from payzer.mock_providers.settings import SandboxSettings
from payzer.mock_providers.twilio import inbox
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

MAX_LISTED_MESSAGES = 30
routes = Blueprint("home", __name__)


class FaucetForm(Schema):
    phone = Phone(required=True)
    units = fields.Integer(required=True, strict=True, validate=validate.Range(1, 10**9))


@routes.get("/")
def show_home() -> Response:
    links = dict(link.split("=", 1) for link in get_settings(SandboxSettings).sandbox_links)
    app_url = f"{links['API']}/app/" if webapp.is_built() else None
    return render_page(
        "home.html",
        links=links,
        app_url=app_url,
        app_not_built_message=webapp.APP_NOT_BUILT_MESSAGE,
        pin=DEMO_PIN,
        **_build_live_context(),
    )


@routes.get("/home/changes")
def show_changes() -> Response:
    """Render the fragments that the page's script polls."""
    return render_page("changes.html", **_build_live_context())


@routes.post("/home/pour")
def credit_major_units() -> dict[str, str]:
    """Credit `units` major units of the primary card's currency."""
    order = load_payload(FaucetForm(), request.get_json())
    if not (cards_by_phone := _get_primary_cards(users.c.phone == order["phone"])):
        raise ApiError(ErrorCode.NOT_FOUND, "Nobody has an account with that number.")
    card = cards_by_phone[order["phone"]]
    amount_minor = order["units"] * 10 ** get_exponents()[card.currency]
    credit_test_funds(card.phone, amount_minor)
    return {"detail": f"{card.name} got {format_amount(amount_minor, card.currency)}."}


def _build_live_context() -> dict[str, Any]:
    names = {user.phone: user.name for user in DEMO_USERS}
    cards_by_phone = _get_primary_cards(users.c.phone.in_(names))
    demo_users = [
        {
            "name": name,
            "phone": phone,
            "formatted_phone": _format_phone(phone),
            "balance": format_amount(card.balance_minor, card.currency) if card else "",
        }
        for phone, name in names.items()
        for card in [cards_by_phone.get(phone)]
    ]
    messages = [
        {
            "to": names.get(message.to) or _format_phone(message.to),
            "body": message.body,
            "code": code[0] if (code := re.match(r"\d{6}\b", message.body)) else None,
            "at": message.created_at,
        }
        for message in inbox.list_messages(None, MAX_LISTED_MESSAGES)
    ]
    return {"demo_users": demo_users, "messages": messages}


def _get_primary_cards(condition: ColumnElement[bool]) -> dict[str, Any]:
    query = select(users.c.phone, users.c.name, cards.c.currency, cards.c.balance_minor)
    query = query.join(cards, cards.c.user_id == users.c.id).where(condition, cards.c.is_primary)
    return {card.phone: card for card in database.fetch_all(query)}


def _format_phone(phone: str) -> str:
    number = phonenumbers.parse(phone)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
