from tools.scenarios.runner import ScenarioRunner


def run_scenario(runner: ScenarioRunner) -> None:
    ada, ben = runner.create_user(), runner.create_user(balance_minor=0)
    ben_id = ada.request_json("GET", "/v1/people/lookup", params={"phone": ben.phone})["id"]
    ada.request_json(
        "POST", "/v1/transfers", {"to": ben_id, "amount_minor": 500, "currency": "USD"}
    )
    ada.request_json("GET", f"/v1/people/{ben_id}")
    ada.request_json("GET", f"/v1/people/{ben_id}/currencies")
    ada.request_json("GET", "/v1/people/recent")
    for search_text in ("bench use", ben.phone[-4:]):
        ada.request_json("GET", "/v1/people/search", params={"q": search_text})
    ada.request_json("PUT", f"/v1/blocks/{ben_id}")
    ada.request_json("GET", "/v1/blocks")
    ada.request_json("DELETE", f"/v1/blocks/{ben_id}")
