"""The content security policy of the one page that loads Moov's script."""

from urllib.parse import urlsplit

from api_server.funding.rails.moov.settings import MoovSettings
from shared.context import get_settings

CARD_FORM_PAGE = "card-form.html"


def build_card_form_policy() -> str:
    settings = get_settings(MoovSettings)
    origins = {_get_origin(url) for url in (settings.moov_script_url, settings.moov_url)}
    # Moov.js loads further scripts and its iframes from sibling hosts such as cards.moov.io.
    if any(origin.endswith(".moov.io") for origin in origins):
        origins.add("https://*.moov.io")
    moov_sources = " ".join(sorted(origins))
    directives = {
        "default-src": "'none'",
        **dict.fromkeys(("script-src", "frame-src", "connect-src", "img-src"), moov_sources),
        "style-src": f"'unsafe-inline' {moov_sources}",
        "base-uri": "'none'",
        "form-action": "'none'",
        "frame-ancestors": "'self'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in directives.items())


def _get_origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
