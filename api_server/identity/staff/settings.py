import hmac
import os

from shared.context import get_settings
from shared.settings import Settings, SettingsError, declare_setting


class OfficeSettings(Settings):
    """The back office and `payzer staff`"""

    office_secret: str = declare_setting(
        "Keys staff passwords, authenticators and sessions. If it changes, all must be reset.",
        secret=True,
    )
    office_host: str = declare_setting(
        "The address that the back office binds.", default="127.0.0.1"
    )
    office_port: int = declare_setting("Its port.", default=8003, minimum=1)
    office_url: str = declare_setting(
        "Where staff reach it, for invitations; by default `http://127.0.0.1` at its port. "
        "With `https://`, its cookie is sent over TLS only.",
        default="",
    )

    @property
    def base_url(self) -> str:
        return self.office_url.rstrip("/") or f"http://127.0.0.1:{self.office_port}"

    def __post_init__(self) -> None:
        if self.office_url and not self.office_url.startswith(("http://", "https://")):
            raise SettingsError("PAYZER_OFFICE_URL must start with http:// or https://.")


class OfficeDatabaseSettings(Settings):
    """The back office, the `payzer` command and `payzer migrate`"""

    office_database_url: str = declare_setting(
        "PostgreSQL, as a libpq URL, for the back office's own role, which `payzer migrate` "
        "creates. Never give it to the API or its worker."
    )


def use_office_role() -> None:
    """Make this process connect as the back office's role. Call it before the first query."""
    os.environ["PAYZER_DATABASE_URL"] = get_settings(OfficeDatabaseSettings).office_database_url


def derive_key(*parts: str) -> bytes:
    """Return the HMAC of `parts` under `office_secret`. The first part is a domain separator."""
    secret = get_settings(OfficeSettings).office_secret
    return hmac.digest(secret.encode(), "\0".join(parts).encode(), "sha256")
