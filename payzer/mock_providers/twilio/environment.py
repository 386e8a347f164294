from collections.abc import Callable

CODE_SENDER = "+15005550010"


def build_environment(sandbox_url: str, secret: Callable[[str], str]) -> dict[str, str]:
    return {
        "PAYZER_TWILIO_URL": f"{sandbox_url}/twilio",
        "PAYZER_TWILIO_ACCOUNT_SID": f"AC{secret('twilio account')[:32]}",
        "PAYZER_TWILIO_AUTH_TOKEN": secret("twilio token"),
        "PAYZER_TWILIO_SENDER": "+15005550006",
        "PAYZER_TWILIO_CODE_SENDER": CODE_SENDER,
        "PAYZER_SMS_PER_SECOND": "10",
    }
