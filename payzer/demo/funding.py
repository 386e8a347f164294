"""Deposits on each rail, withdrawals, and a returned deposit whose debt is then repaid."""

import time

from payzer.client import Client, RequestFailedError
from payzer.demo.users import Body, DemoClient, DemoUsers
from payzer.mock_providers.home.demo_users import DEMO_PIN
from payzer.mock_providers.rails.outcomes import SimulatedOutcome
from payzer.mock_providers.rails.sample_numbers import derive_card_number

TIMEOUT_SECONDS = 60
TEST_CARD = {
    "cardCvv": "123",
    "expiration": {"month": "12", "year": "39"},
    "billingAddress": {"postalCode": "80301"},
}
TEST_ACCOUNT = {"account_number": "0012345678", "bank_code": "011000015", "currency": "USD"}


def seed_fundings(demo: DemoUsers) -> None:
    ada, ben, chitra, dalila = demo.clients
    _link_card(ada)
    _create_deposit(ada, "by card", 12_000, "USD", "moov")
    _create_deposit(ben, "by bank", 7_500, "USD", "bank")
    _create_deposit(chitra, "in crypto", 300_000, "INR", "crypto")

    if not ben.request_json("GET", "/v1/payment-methods")["data"]:
        account = {"kind": "bank_account", "holder_name": "Ben Demo", **TEST_ACCOUNT}
        ben.request_json("POST", "/v1/payment-methods", account)
    for name, amount_minor in (("paid out", 2_500), ("sent back", SimulatedOutcome.FAIL)):
        order = {"amount_minor": amount_minor, "currency": "USD", "pin": DEMO_PIN}
        ben.post_once(name, "/v1/withdrawals", order)

    _seed_repaid_debt(demo, dalila)


def _seed_repaid_debt(demo: DemoUsers, dalila: DemoClient) -> None:
    dalila.ensure_card("Dollars", "USD")
    _link_card(dalila)
    returned_deposit = _create_deposit(dalila, "to be returned", 1_000, "USD", "moov")
    if _wait_for_status(dalila, returned_deposit, "settled", "returned") == "settled":
        dalila.pay_quote(
            "spend it", to_card_id=dalila.ensure_card()["id"], currency="USD", amount_minor=600
        )
        demo.sandbox.request_json(
            "POST", f"/moov/control/{returned_deposit['id']}", {"status": "reversed"}
        )
        _wait_for_status(dalila, returned_deposit, "returned")
    _wait_for_status(dalila, _create_deposit(dalila, "to repay", 2_000, "USD", "moov"), "settled")


def _create_deposit(
    client: DemoClient, name: str, amount_minor: int, currency: str, rail: str
) -> Body:
    order = {"amount_minor": amount_minor, "currency": currency, "rail": rail}
    return client.post_once(name, "/v1/deposits", order)


def _link_card(client: DemoClient) -> None:
    if client.request_json("GET", "/v1/payment-methods")["data"]:
        return
    session = client.request_json("POST", "/v1/payment-methods/card-sessions")
    provider = Client(session["url"])
    provider.tokens = session
    card_number = derive_card_number(client.request_json("GET", "/v1/users/me")["id"])
    linked = provider.request_json("POST", "", TEST_CARD | {"cardNumber": card_number})
    client.request_json(
        "POST", "/v1/payment-methods", {"kind": "card", "provider_card_id": linked["cardID"]}
    )


def _wait_for_status(client: DemoClient, deposit: Body, *statuses: str) -> str:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while deposit["status"] not in statuses or deposit["held_minor"]:
        if time.monotonic() > deadline:
            raise RequestFailedError(
                f"deposit is {deposit['status']} or held after {TIMEOUT_SECONDS} s"
            )
        time.sleep(0.25)
        deposit = client.request_json("GET", f"/v1/deposits/{deposit['id']}")
    return str(deposit["status"])
