from tools.bench.users import PIN
from tools.scenarios.runner import ScenarioRunner, TimedClient


def run_scenario(runner: ScenarioRunner) -> None:
    ada = TimedClient(runner, runner.generate_phone())

    def get_credentials(purpose: str) -> dict[str, str]:
        return {"phone": ada.phone, "code": ada.get_code(runner.sandbox, ada.phone, purpose)}

    ada.request_json(
        "POST",
        "/v1/auth/browser/signup",
        get_credentials("sign_in") | {"pin": PIN, "name": "Browser"},
    )
    ada.request_json("POST", "/v1/auth/browser/login", get_credentials("sign_in") | {"pin": PIN})
    user_id = ada.request_json("POST", "/v1/auth/browser/refresh")["user_id"]
    ada.request_json("POST", "/v1/auth/pin-reset", get_credentials("pin_reset"))
    with runner.stack.connect_as_owner() as owner:
        owner.execute("UPDATE pin_resets SET ready_at = now() WHERE user_id = %s", (user_id,))
    ada.request_json(
        "POST",
        "/v1/auth/browser/pin-reset/complete",
        get_credentials("pin_reset") | {"new_pin": PIN},
    )
