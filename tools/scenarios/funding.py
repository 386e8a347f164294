import hmac
import time

from payzer.client import Client, RequestFailedError
from payzer.mock_providers.rails.sample_numbers import derive_account_number, derive_card_number
from tools.bench.users import PIN
from tools.scenarios.runner import ScenarioRunner, TimedClient

CARD = {
    "cardCvv": "123",
    "expiration": {"month": "12", "year": "39"},
    "billingAddress": {"postalCode": "80301"},
}
US_BANK = {"kind": "us_bank", "routing_number": "011000015"}


def run_scenario(runner: ScenarioRunner) -> None:
    ada = runner.create_user()
    runner.sandbox.request_json("POST", "/bank/autopilot", {"on": False})
    try:
        _run_bank_flow(ada)
    finally:
        runner.sandbox.request_json("POST", "/bank/autopilot", {"on": True})
    _run_moov_flow(runner, runner.create_user(balance_minor=0), ada)
    _send_webhooks(runner, ada)
    _request_account_review(runner, ada)


def _run_bank_flow(ada: TimedClient) -> None:
    money = {"amount_minor": 500, "currency": "USD"}
    details = {"account_number": "0012345678", "bank_code": "011000015", "currency": "USD"}
    account = {"kind": "bank_account", "holder_name": "Bench User", **details}
    method = f"/v1/payment-methods/{ada.request_json('POST', '/v1/payment-methods', account)['id']}"
    ada.request_json("PATCH", method, {"label": "Savings"})
    for path, order in (("/v1/deposits", money), ("/v1/withdrawals", money | {"pin": PIN})):
        funding = ada.request_json("POST", path, order)
        ada.request_json("GET", path)
        ada.request_json("GET", f"{path}/{funding['id']}")
        ada.request_json("POST", f"{path}/{funding['id']}/cancel")
    for path in ("/v1/rails", "/v1/payment-methods", method):
        ada.request_json("GET", path)
    ada.request_json("DELETE", method)


def _run_moov_flow(runner: ScenarioRunner, ben: TimedClient, payee: TimedClient) -> None:
    """Link methods, then spend a deposit, have it returned and repay the resulting debt."""
    holder = {"holder_name": "Bench User", "account_number": derive_account_number(ben.phone)}
    bank_method = ben.request_json("POST", "/v1/payment-methods", US_BANK | holder)
    method_path = f"/v1/payment-methods/{bank_method['id']}"
    ben.request_json("POST", f"{method_path}/micro-deposits")
    ben.request_json("POST", f"{method_path}/verify", {"amounts_minor": [0, 0]})
    authorization_path = f"{method_path}/debit-authorization"
    ben.request_json(
        "PUT",
        authorization_path,
        {"terms_digest": ben.request_json("GET", authorization_path)["terms_digest"]},
    )
    session = ben.request_json("POST", "/v1/payment-methods/card-sessions")
    token = {"Authorization": f"Bearer {session['access_token']}"}
    details = CARD | {"cardNumber": derive_card_number(ben.phone)}
    card = Client(session["url"]).request_json("POST", "", details, headers=token)
    ben.request_json(
        "POST", "/v1/payment-methods", {"kind": "card", "provider_card_id": card["cardID"]}
    )
    money = {"amount_minor": 500, "currency": "USD"}
    deposit = ben.request_json("POST", "/v1/deposits", money | {"rail": "moov"})
    _wait_for_deposit(ben, deposit["id"], "settled")
    ben.request_json("DELETE", authorization_path)
    ben.request_json("GET", "/v1/holds")
    ben.request_json("POST", "/v1/transfers", money | {"to": payee.phone})
    runner.sandbox.request_json("POST", f"/moov/control/{deposit['id']}", {"status": "reversed"})
    _wait_for_deposit(ben, deposit["id"], "returned")
    payee.request_json("POST", "/v1/transfers", money | {"to": ben.phone})
    (debt,) = ben.request_json("GET", "/v1/debts")["data"]
    ben.request_json("POST", f"/v1/debts/{debt['id']}/repay")


def _request_account_review(runner: ScenarioRunner, payee: TimedClient) -> None:
    """Re-register a closed account's number, so that the new account inherits its limit usage."""
    user = runner.create_user(balance_minor=500)
    user.request_json(
        "POST", "/v1/transfers", {"to": payee.phone, "amount_minor": 500, "currency": "USD"}
    )
    user.request_json("POST", "/v1/users/me/close", {"pin": PIN})
    user.sign_up(runner.sandbox, user.phone, "Bench User", PIN)
    user.request_json("GET", "/v1/account-review")
    user.request_json("POST", "/v1/account-review")


def _wait_for_deposit(user: TimedClient, deposit_id: str, status: str) -> None:
    for _ in range(300):
        deposit = user.request_json("GET", f"/v1/deposits/{deposit_id}")
        if (deposit["status"], deposit["held_minor"]) == (status, 0):
            return
        time.sleep(0.1)
    raise RequestFailedError(f"deposit {deposit_id} is {deposit['status']}, expected {status}")


def _send_webhooks(runner: ScenarioRunner, client: TimedClient) -> None:
    def compute_signature(name: str, payload: bytes, digest: str) -> str:
        secret = runner.stack.environment[f"PAYZER_{name}_WEBHOOK_SECRET"]
        return hmac.new(secret.encode(), payload, digest).hexdigest()

    headers = {"X-Timestamp": "1", "X-Nonce": "2", "X-Webhook-ID": "3"}
    headers["X-Signature"] = compute_signature("MOOV", b"1|2|3", "sha512")
    client.request_json(
        "POST", "/v1/webhooks/moov", {"data": {"transferID": "none"}}, headers=headers
    )
    event = b'{"invoiceId": "none"}'
    headers = {"BTCPay-Sig": f"sha256={compute_signature('BTCPAY', event, 'sha256')}"}
    client.request_json("POST", "/v1/webhooks/btcpay", data=event, headers=headers)
