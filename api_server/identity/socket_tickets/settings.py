from api_server.identity.auth.settings import AuthSettings
from api_server.web.token_settings import TokenSettings
from shared.context import get_settings
from shared.settings import Settings, SettingsError, declare_setting
from shared.ticket_settings import TicketSettings


class LiveSettings(Settings):
    """Live events (the API)"""

    media_public_url: str = declare_setting("The media servers' public URL, such as `https://...`.")

    def __post_init__(self) -> None:
        api_secrets = [
            *get_settings(TokenSettings).token_keys,
            get_settings(AuthSettings).hash_secret,
        ]
        if get_settings(TicketSettings).ticket_secret in api_secrets:
            raise SettingsError(
                "PAYZER_TICKET_SECRET must differ from PAYZER_TOKEN_KEYS and PAYZER_HASH_SECRET, "
                "because the media server holds it."
            )
