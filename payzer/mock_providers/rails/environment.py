from collections.abc import Callable


def build_environment(_sandbox_url: str, _derive_secret: Callable[[str], str]) -> dict[str, str]:
    return {"PAYZER_DEPOSIT_HOLDS": "moov:*:5s"}
