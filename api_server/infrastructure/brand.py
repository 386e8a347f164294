"""The operator's name, appearance, support contact and legal links."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from PIL import Image

from shared.context import get_settings
from shared.settings import Settings, SettingsError, declare_setting

DEFAULT_NAME = "Payzer"
NAME_LENGTH_MAX = 30
LOGO_FORMATS = ("PNG", "JPEG", "WEBP")


class BrandSettings(Settings):
    """Brand and support"""

    brand_name: str = declare_setting(
        "The wallet's name in SMS, the app, statements and the back office.", default=DEFAULT_NAME
    )
    brand_legal_name: str = declare_setting(
        "The issuer that statements name. By default, `PAYZER_BRAND_NAME`.", default=""
    )
    brand_color: str = declare_setting(
        "The main colour, as `#rrggbb`. Its shades are adjusted to meet WCAG AA contrast.",
        default="",
    )
    brand_logo_file: str = declare_setting(
        "The path of a PNG, JPEG or WebP logo, ideally 512 pixels square.", default=""
    )
    support_url: str = declare_setting("The web page where customers get help.", default="")
    support_email: str = declare_setting("Support's email address.", default="")
    support_phone: str = declare_setting("Support's number, with its country code.", default="")
    terms_url: str = declare_setting("The terms of service.", default="")
    privacy_url: str = declare_setting("The privacy notice.", default="")
    tier_upgrade_text: str = declare_setting(
        "Tells a customer how to reach the next tier.",
        default="Contact support to verify your identity.",
    )

    def __post_init__(self) -> None:
        url_error = "must be an `https://` or `http://` URL."
        checks: dict[str, tuple[Callable[[str], object], str]] = {
            "brand_name": (
                _is_valid_name,
                f"must be one line of up to {NAME_LENGTH_MAX} characters.",
            ),
            "brand_legal_name": (str.isprintable, "must be one line of text."),
            "brand_color": (re.compile("#[0-9a-fA-F]{6}").fullmatch, "must be like `#2f3cf4`."),
            "brand_logo_file": (_is_readable_image, "must be a readable PNG, JPEG or WebP file."),
            "support_url": (_is_web_url, url_error),
            "support_email": (
                re.compile(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+").fullmatch,
                "must be an email address.",
            ),
            "support_phone": (
                re.compile(r"\+[0-9][0-9 ()-]{5,22}").fullmatch,
                "must be like `+1 202 555 0100`.",
            ),
            "terms_url": (_is_web_url, url_error),
            "privacy_url": (_is_web_url, url_error),
        }
        errors = [
            f"PAYZER_{name.upper()} {message}"
            for name, (is_valid, message) in checks.items()
            if (value := getattr(self, name)) and not is_valid(value)
        ]
        if errors:
            raise SettingsError("\n".join(errors))

    @property
    def issuer_name(self) -> str:
        return self.brand_legal_name or self.brand_name

    @property
    def support_contacts(self) -> list[str]:
        return list(filter(None, [self.support_url, self.support_phone, self.support_email]))


def get_brand_name() -> str:
    return get_settings(BrandSettings).brand_name


def format_support_contact() -> str:
    """Return the object of "contact ..." in an SMS: `support`, with its first contact if any."""
    contacts = get_settings(BrandSettings).support_contacts
    return f"support ({contacts[0]})" if contacts else "support"


def _is_valid_name(name: str) -> bool:
    return len(name) <= NAME_LENGTH_MAX and len(name.splitlines()) == 1 and name == name.strip()


def _is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("https", "http") and bool(parts.hostname) and not re.search(r"\s", url)


def _is_readable_image(path: str) -> bool:
    try:
        with Image.open(path, formats=LOGO_FORMATS) as image:
            image.load()
    except OSError, Image.DecompressionBombError:
        return False
    return True
