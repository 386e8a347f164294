"""The demo users as clients of the API. Every step is idempotent."""

from collections.abc import Callable
from functools import cache
from typing import Any

import psycopg
import requests
from sqlalchemy import update

from api_server.identity.auth.accounts import create_account
from api_server.identity.auth.pins import hash_pin
from api_server.identity.auth.sessions import start_session
from api_server.infrastructure import database
from api_server.infrastructure.database.tables import users
from api_server.ledger.cards.queries import credit_test_funds
from api_server.web.access_tokens import Principal, issue_access_token
from payzer.client import Client
from payzer.mock_providers.home.demo_users import DEMO_PIN, DEMO_USERS, DemoUser

type Owner = psycopg.Connection[Any]
type Body = dict[str, Any]
_get_pin_hash = cache(lambda: hash_pin(DEMO_PIN))


class DemoClient(Client):
    def __init__(self, owner: Owner, api_url: str, user: DemoUser) -> None:
        super().__init__(api_url)
        self._owner = owner
        query = "SELECT id::text, country FROM users WHERE phone = %s"
        if not owner.execute(query, [user.phone]).rowcount:
            _create_user(user)
        self.id, self._country = owner.execute(query, [user.phone]).fetchall()[0]
        if not owner.execute("SELECT FROM entries WHERE user_id = %s LIMIT 1", [self.id]).rowcount:
            credit_test_funds(user.phone, user.test_funds_minor)

    def request(
        self, method: str, path: str, body: object = None, **options: Any
    ) -> requests.Response:
        """Reuse the user's active session, if any, since a new one would end it."""
        query = "SELECT id::text FROM sessions WHERE user_id = %s AND expires_at > now()"
        if not self._owner.execute(query, [self.id]).rowcount:
            with database.begin_transaction() as connection:
                start_session(connection, self.id)
        (session_id,) = self._owner.execute(query, [self.id]).fetchall()[0]
        token = issue_access_token(Principal(self.id, session_id, self._country))
        self.tokens = {"access_token": token}
        return super().request(method, path, body, **options)

    def post_once(self, name: str, path: str, body: Callable[[], Body] | Body) -> Body:
        """POST idempotently. Read the stored response first, as a new quote would not match."""
        key = f"demo-{name.replace(' ', '-')}"
        query = "SELECT response FROM api.get_idempotency_key_status(%s, %s)"
        (response,) = self._owner.execute(query, [self.id, key]).fetchall()[0]
        if response:
            return dict(response)
        return dict(self.request_json("POST", path, body() if callable(body) else body, key=key))

    def pay_quote(self, name: str, note: str | None = None, **order: object) -> Body:
        """Get a quote for the order, and pay it."""
        return self.post_once(
            name,
            "/v1/transfers",
            lambda: {
                "quote_id": self.request_json("POST", "/v1/quotes", order)["id"],
                "note": note,
            },
        )

    def send_money(self, other: DemoClient, amount_minor: int, note: str) -> Body:
        currency = self.ensure_card()["currency"]
        return self.pay_quote(note, note, to=other.id, amount_minor=amount_minor, currency=currency)

    def request_money(self, other: DemoClient, amount_minor: int, note: str) -> str:
        order = {
            "amount_minor": amount_minor,
            "currency": self.ensure_card()["currency"],
            "note": note,
        }
        return str(self.post_once(note, "/v1/requests", order | {"from": other.id})["id"])

    def ensure_card(self, name: str | None = None, currency: str | None = None) -> Body:
        """Return the card called `name`, creating it if missing, or else the primary card."""
        for card in self.request_json("GET", "/v1/cards")["data"]:
            if name in (None, card["name"]):
                return dict(card)
        return dict(self.request_json("POST", "/v1/cards", {"name": name, "currency": currency}))


def _create_user(user: DemoUser) -> None:
    """Sign up without an OTP, so that the number's rate limit is not consumed."""
    pin_hash = _get_pin_hash()
    with database.begin_transaction() as connection:
        account = create_account(connection, user.phone, user.name, pin_hash).user
        # Receipts for the seeded history would fill the SMS inbox.
        statement = update(users).where(users.c.id == account.id)
        connection.execute(statement.values(sms_receipts=False, discoverable=True))


class DemoUsers:
    def __init__(self, owner: Owner, api_url: str, sandbox: Client) -> None:
        self.owner, self.sandbox = owner, sandbox
        self.clients = [DemoClient(owner, api_url, user) for user in DEMO_USERS]

    def enable_receipts(self) -> None:
        for client in self.clients:
            client.request_json("PATCH", "/v1/users/me", {"sms_receipts": True})
