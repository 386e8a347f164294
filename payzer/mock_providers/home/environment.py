from collections.abc import Callable


def build_environment(sandbox_url: str, _derive_secret: Callable[[str], str]) -> dict[str, str]:
    return {"PAYZER_PICTURE_ORIGINS": sandbox_url}
