"""Creates the run's users through the HTTP API."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from payzer.client import Client
from payzer.mock_providers.rails.sample_numbers import (
    derive_account_number,
    derive_card_number,
    derive_iban,
)
from tools.soak.cluster import Cluster

PIN = "135790"
BASE_CURRENCY = "USD"
EXPONENTS = {"USD": 2, "EUR": 2, "JPY": 0, "KWD": 3}
OPENING_MINOR = 30_000
FEE_BPS = 30
# One user in twenty has only USD, and limits that a run soon reaches.
SENT_MAX_MINOR = 20_000
BALANCE_MAX_MINOR = 40_000
# An SMS costs as much CPU as twenty payments, so few users enable receipts.
SMS_USER_INTERVAL = 200
TEST_CARD = {
    "cardCvv": "123",
    "expiration": {"month": "12", "year": "39"},
    "billingAddress": {"postalCode": "80301"},
}


@dataclass(slots=True, eq=False)
class User:
    id: str
    phone: str
    token: str
    # The ids of the cards that stay open and receive payments, by currency.
    cards: dict[str, str]
    is_capped: bool
    has_sms_receipts: bool
    # The last known id of an extra USD card, which is repeatedly opened and closed.
    spare_card: str | None = None
    # Moov's payment methods by kind, and the bank's by currency. One user in ten has them.
    methods: dict[str, str] = field(default_factory=dict)


def create_users(cluster: Cluster, count: int, *, rails: bool) -> list[User]:
    cluster.run_sql(
        "INSERT INTO tiers VALUES ('free', NULL, NULL, NULL, NULL, 1000),"
        " ('capped', NULL, %s, NULL, %s, 1000) ON CONFLICT DO NOTHING",
        SENT_MAX_MINOR // 100,
        BALANCE_MAX_MINOR // 100,
    )
    cluster.run_sql("UPDATE pricing SET fee_bps = %s", FEE_BPS)
    phones = list(islice(cluster.phones, count))
    with ThreadPoolExecutor(8) as pool:
        users = list(pool.map(partial(_sign_up, cluster, rails), range(count), phones))
    for tier, is_capped in (("free", False), ("capped", True)):
        ids = [user.id for user in users if user.is_capped == is_capped]
        cluster.run_sql("UPDATE users SET tier = %s WHERE id = ANY (%s::uuid[])", tier, ids)
    return users


def _sign_up(cluster: Cluster, rails: bool, serial: int, phone: str) -> User:
    api, sandbox = Client(cluster.stack.api_url), Client(cluster.stack.sandbox_url)
    is_capped, has_sms_receipts = serial % 20 == 9, serial % SMS_USER_INTERVAL == 8
    api.sign_up(sandbox, phone, "Soak User", PIN)
    user = api.request_json("PATCH", "/v1/users/me", {"sms_receipts": has_sms_receipts})
    faucet_payload = {"phone": phone, "amount_minor": OPENING_MINOR}
    cards = {BASE_CURRENCY: sandbox.request_json("POST", "/faucet", faucet_payload)["card_id"]}
    if not is_capped:
        currency = list(EXPONENTS)[1 + serial % 3]
        cards[currency] = api.request_json("POST", "/v1/cards", {"currency": currency})["id"]
        api.request_json("PATCH", f"/v1/cards/{cards[currency]}", {"is_primary": True})
        sandbox.request_json("POST", "/faucet", faucet_payload)
    user = User(user["id"], phone, api.tokens["access_token"], cards, is_capped, has_sms_receipts)
    if rails and serial % 10 == 6:
        user.methods = _add_methods(api, user.id, list(cards))
    return user


def _add_methods(api: Client, user_id: str, currencies: list[str]) -> dict[str, str]:
    def add_method(kind: str, **details: str) -> str:
        return str(api.request_json("POST", "/v1/payment-methods", {"kind": kind, **details})["id"])

    account = {"holder_name": "Soak User", "account_number": derive_account_number(user_id)}
    methods = {
        currency: add_method("iban", holder_name="Soak User", iban=derive_iban(user_id))
        if currency == "EUR"
        else add_method("bank_account", **account, bank_code="SNDBDEFF", currency=currency)
        for currency in currencies
    }
    methods["us_bank"] = add_method("us_bank", **account, routing_number="011000015")
    api.request_json(
        "POST", f"/v1/payment-methods/{methods['us_bank']}/verify", {"amounts_minor": [0, 0]}
    )
    path = f"/v1/payment-methods/{methods['us_bank']}/debit-authorization"
    api.request_json("PUT", path, {"terms_digest": api.request_json("GET", path)["terms_digest"]})
    session = api.request_json("POST", "/v1/payment-methods/card-sessions")
    token = {"Authorization": f"Bearer {session['access_token']}"}
    details = TEST_CARD | {"cardNumber": derive_card_number(user_id)}
    card = Client(session["url"]).request_json("POST", "", details, headers=token)
    return methods | {"card": add_method("card", provider_card_id=card["cardID"])}
