from tools.bench.users import PIN
from tools.scenarios.runner import ScenarioRunner


def run_scenario(runner: ScenarioRunner) -> None:
    ada = runner.create_user(balance_minor=0)
    for check in ("api", "db", "redis", "media", "ready"):
        ada.request_json("GET", f"/validation/{check}")
    credentials = {"phone": ada.phone, "code": ada.get_code(runner.sandbox, ada.phone), "pin": PIN}
    ada.request_json("GET", "/v1/config")
    ada.request_json(
        "POST", "/v1/auth/otp/check", {"phone": ada.phone, "code": credentials["code"]}
    )
    ada.tokens = ada.request_json("POST", "/v1/auth/login", credentials)
    ada.tokens = ada.request_json(
        "POST", "/v1/auth/refresh", {"refresh_token": ada.tokens["refresh_token"]}
    )
    ada.request_json("GET", "/v1/users/me")
    ada.request_json("POST", "/v1/auth/logout")
