"""Serves the wallet app: its static files, and browser sessions in a cookie."""

from pathlib import Path

# `make app` and the wheel's build hook write it. Without Node.js it is absent.
BUILT_APP = Path(__file__).parent / "dist"
APP_NOT_BUILT_MESSAGE = (
    "The wallet app was left out, as it could not be built. "
    "It needs Node.js 26: install that, then run `make run` or install Payzer again."
)


def is_built() -> bool:
    return (BUILT_APP / "index.html").is_file()
