import hmac

import phonenumbers

from shared.settings import Settings, SettingsError, declare_setting


class AuthSettings(Settings):
    """Authentication"""

    hash_secret: str = declare_setting(
        "Keys the hashes of PINs, codes and refresh tokens. If it is lost, no PIN works.",
        secret=True,
    )
    countries: list[str] = declare_setting(
        "Countries whose numbers may sign up (`US,IN,KE`), or `all`."
    )
    pin_hash_cost: int = declare_setting("bcrypt's cost for new PINs.", default=12, minimum=4)
    session_idle_days: int = declare_setting(
        "How long a session lasts without a refresh.", default=60, minimum=1
    )
    codes_per_day: int = declare_setting(
        "SMS codes sent a day, to all numbers together: this caps the SMS cost.",
        default=20_000,
        minimum=1,
    )

    def __post_init__(self) -> None:
        valid_codes = {"ALL", *phonenumbers.SUPPORTED_REGIONS}
        if unknown := [country for country in self.countries if country.upper() not in valid_codes]:
            raise SettingsError(
                f"PAYZER_COUNTRIES has unknown ISO 3166 codes: {', '.join(unknown)}."
            )

    def compute_keyed_hash(self, *parts: str) -> bytes:
        """Return an HMAC of `parts`, which cannot be brute-forced from a database dump alone. The
        first part is a domain separator."""
        return hmac.digest(self.hash_secret.encode(), "\0".join(parts).encode(), "sha256")
