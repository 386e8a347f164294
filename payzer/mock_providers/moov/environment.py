import uuid
from collections.abc import Callable


def build_environment(sandbox_url: str, derive_secret: Callable[[str], str]) -> dict[str, str]:
    return {
        "PAYZER_MOOV_URL": f"{sandbox_url}/moov",
        "PAYZER_MOOV_SCRIPT_URL": f"{sandbox_url}/moov/hosted/moov.js",
        "PAYZER_MOOV_CONTACT_EMAIL": "support@wallet.example",
        "PAYZER_MOOV_ACCOUNT_ID": str(uuid.UUID(derive_secret("moov account")[:32], version=4)),
        "PAYZER_MOOV_PUBLIC_KEY": derive_secret("moov public key")[:16],
        "PAYZER_MOOV_PRIVATE_KEY": derive_secret("moov private key"),
        "PAYZER_MOOV_WEBHOOK_SECRET": derive_secret("moov webhook"),
    }
