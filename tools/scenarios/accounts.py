from tools.bench.users import PIN
from tools.scenarios.runner import ScenarioRunner

NEW_PIN = "246801"


def run_scenario(runner: ScenarioRunner) -> None:
    ada = runner.create_user(balance_minor=0)
    card_path = f"/v1/cards/{ada.request_json('POST', '/v1/cards', {'currency': 'EUR'})['id']}"
    ada.request_json("PATCH", card_path, {"name": "Travel", "is_primary": True})
    ada.request_json("GET", card_path)
    ada.request_json("DELETE", card_path)
    ada.request_json("GET", "/v1/cards/closed")
    rupee_card = ada.request_json("POST", "/v1/cards", {"currency": "INR"})
    rupee_card_path = f"/v1/cards/{rupee_card['id']}"
    ada.request_json("PATCH", rupee_card_path, {"is_primary": True})
    runner.sandbox.request_json("POST", "/faucet", {"phone": ada.phone, "amount_minor": 1})
    ada.request_json("POST", f"{rupee_card_path}/forfeit", {"amount_minor": 1})

    profile_path = "/v1/users/me"
    user_id = ada.request_json(
        "PATCH", profile_path, {"name": "Bench Mover", "time_zone": "Asia/Tokyo"}
    )["id"]
    ada.request_json("POST", f"{profile_path}/pin/check", {"pin": PIN})
    phone = runner.generate_phone()
    code = ada.get_code(runner.sandbox, phone, "phone_change")
    ada.request_json("PUT", f"{profile_path}/phone", {"phone": phone, "code": code, "pin": PIN})

    credentials = {"phone": phone, "code": ada.get_code(runner.sandbox, phone, "pin_reset")}
    ada.request_json("POST", "/v1/auth/pin-reset", credentials)
    with runner.stack.connect_as_owner() as owner:
        owner.execute("UPDATE pin_resets SET ready_at = now() WHERE user_id = %s", (user_id,))
    credentials["code"] = ada.get_code(runner.sandbox, phone, "pin_reset")
    ada.tokens = ada.request_json(
        "POST", "/v1/auth/pin-reset/complete", credentials | {"new_pin": NEW_PIN}
    )

    ada.request_json("PUT", f"{profile_path}/pin", {"pin": NEW_PIN, "new_pin": PIN})
    ada.request_json("GET", f"{profile_path}/export")
    ada.request_json("POST", f"{profile_path}/close", {"pin": PIN})
