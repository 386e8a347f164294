from datetime import timedelta

from api_server.funding.configuration import require_all_or_none
from shared.settings import Settings, SettingsError, declare_setting

# BTCPay's name for each number of confirmations.
SPEED_POLICIES = {1: "MediumSpeed", 2: "LowMediumSpeed", 6: "LowSpeed"}
# Three times the mean block interval.
WINDOW_PER_CONFIRMATION = timedelta(minutes=30)


class CryptoSettings(Settings):
    """The crypto rail, which is off until the first four are set"""

    btcpay_url: str = declare_setting("Your BTCPay Server.", default="")
    btcpay_store_id: str = declare_setting("A store there that serves Payzer alone.", default="")
    btcpay_api_key: str = declare_setting(
        "A key that may create and view invoices, and view the store's settings.", default=""
    )
    btcpay_webhook_secret: str = declare_setting("The secret of the store's webhook.", default="")
    btcpay_confirmations: int = declare_setting("Blocks before coins count: 1, 2 or 6.", default=2)
    btcpay_currencies: list[str] = declare_setting(
        "The currencies that the store can price. Empty is all.", default=[]
    )

    def __post_init__(self) -> None:
        require_all_or_none(
            self, "btcpay_url", "btcpay_store_id", "btcpay_api_key", "btcpay_webhook_secret"
        )
        if self.btcpay_confirmations not in SPEED_POLICIES:
            raise SettingsError("PAYZER_BTCPAY_CONFIRMATIONS must be 1, 2 or 6.")

    def get_confirmation_window(self) -> timedelta:
        """How long after an invoice expires its payment may confirm at the invoice's rate."""
        return WINDOW_PER_CONFIRMATION * self.btcpay_confirmations
