from datetime import UTC, datetime

from tools.scenarios.runner import ScenarioRunner


def run_scenario(runner: ScenarioRunner) -> None:
    ada, ben = runner.create_user(), runner.create_user(balance_minor=0)
    ada.request_json("PATCH", "/v1/users/me", {"time_zone": "UTC"})
    order = {"to": ben.phone, "amount_minor": 500, "currency": "USD", "note": "お昼ごはん"}
    card_id = ada.request_json("POST", "/v1/transfers", order)["card_id"]
    for file_format in ("json", "csv", "pdf"):
        path = f"/v1/cards/{card_id}/statements/{datetime.now(UTC):%Y-%m}?format={file_format}"
        ada.request("GET", path).raise_for_status()
    ada.request_json("GET", f"/v1/cards/{card_id}/statements/{datetime.now(UTC):%Y-%m}/summary")
