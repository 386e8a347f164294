from tools.scenarios.runner import ScenarioRunner


def run_scenario(runner: ScenarioRunner) -> None:
    ada, ben, chitra = runner.create_user(), runner.create_user(), runner.create_user("IN")
    money = {"amount_minor": 500, "currency": "USD"}
    transfer = ada.request_json("POST", "/v1/transfers", {"to": ben.phone, **money})
    ben.request_json("POST", f"/v1/transfers/{transfer['id']}/refunds", {"amount_minor": 100})
    transfers = [
        {"to": reference, **money} for reference in (ben.phone, transfer["counterparty_id"])
    ]
    ada.request_json("POST", "/v1/transfer-batches", {"transfers": transfers})
    quote = ada.request_json("POST", "/v1/quotes", {"to": chitra.phone, **money})
    ada.request_json("POST", "/v1/transfers", {"quote_id": quote["id"]})
    for user, action in ((ada, "pay"), (ada, "decline"), (ben, "cancel")):
        request = ben.request_json("POST", "/v1/requests", {"from": ada.phone, **money})
        user.request_json("GET", f"/v1/requests/{request['id']}")
        user.request_json("POST", f"/v1/requests/{request['id']}/{action}")
    ada.request_json("POST", "/v1/idempotency-keys/cancel", {"key": "never-sent"})
    for path in (
        "idempotency-keys/status?key=never-sent",
        "cards",
        "transactions",
        f"transactions/{transfer['id']}",
        "requests",
        "limits",
        "rates",
        "currencies",
    ):
        ada.request_json("GET", f"/v1/{path}")
