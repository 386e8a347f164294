from collections.abc import Callable


def build_environment(sandbox_url: str, derive_secret: Callable[[str], str]) -> dict[str, str]:
    return {
        "PAYZER_CLOUDINARY_URL": f"{sandbox_url}/cloudinary",
        "PAYZER_CLOUDINARY_CLOUD_NAME": "sandbox",
        "PAYZER_CLOUDINARY_API_KEY": str(int(derive_secret("cloudinary key"), 16))[:15],
        "PAYZER_CLOUDINARY_API_SECRET": derive_secret("cloudinary secret"),
    }
