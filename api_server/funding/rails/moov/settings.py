from api_server.funding.configuration import require_all_or_none
from shared.settings import Settings, declare_setting


class MoovSettings(Settings):
    """The Moov rail, which is off until the first four are set"""

    moov_account_id: str = declare_setting(
        "Your own Moov account, whose wallet is used.", default=""
    )
    moov_public_key: str = declare_setting("Your API credential's public key.", default="")
    moov_private_key: str = declare_setting("Its private key.", default="")
    moov_webhook_secret: str = declare_setting("The signing secret of your webhook.", default="")
    moov_url: str = declare_setting("Moov's API.", default="https://api.moov.io")
    moov_script_url: str = declare_setting(
        "Moov.js, which provides the hosted card form.", default="https://js.moov.io/v1"
    )
    moov_requests_per_second: int = declare_setting(
        "Your account's rate limit at Moov, shared by all processes. In test mode it is 10.",
        default=40,
        minimum=1,
    )
    moov_operator_name: str = declare_setting(
        "Your legal name, as ACH debit authorizations state it.", default="Payzer"
    )
    moov_contact_email: str = declare_setting(
        "Your address, given to Moov for users without a +1 number. Empty excludes them.",
        default="",
    )

    def __post_init__(self) -> None:
        require_all_or_none(
            self, "moov_account_id", "moov_public_key", "moov_private_key", "moov_webhook_secret"
        )
