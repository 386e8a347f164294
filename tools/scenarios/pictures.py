import io
from functools import cache

from PIL import Image

from tools.scenarios.runner import ScenarioRunner


@cache
def generate_photo() -> bytes:
    """Return a 12-megapixel JPEG with noise, so that its size matches a phone's photo."""
    buffer = io.BytesIO()
    Image.effect_noise((4032, 3024), 8).convert("RGB").save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def run_scenario(runner: ScenarioRunner) -> None:
    ada = runner.create_user(balance_minor=0)
    ada.request_json("PUT", "/v1/users/me/picture", files={"file": generate_photo()})
    ada.request_json("DELETE", "/v1/users/me/picture")
