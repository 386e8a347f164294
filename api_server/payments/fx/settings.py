from decimal import Decimal

from shared.settings import Settings, declare_setting


class FxSettings(Settings):
    """Exchange rates"""

    open_exchange_rates_app_id: str = declare_setting(
        "Turns on the intraday feed, Open Exchange Rates. Fresher rates need a smaller margin.",
        default="",
    )
    open_exchange_rates_url: str = declare_setting(
        "The intraday feed's URL.", default="https://openexchangerates.org/api/latest.json"
    )
    rate_refresh_seconds: int = declare_setting(
        "How often the feeds are read. The default makes about 8,900 requests a month to each.",
        default=300,
        minimum=1,
    )
    exchange_api_url: str = declare_setting(
        "The daily feed that covers every currency, or `off`.",
        default="https://latest.currency-api.pages.dev/v1/currencies/eur.json",
    )
    ecb_url: str = declare_setting(
        "The ECB's daily file, as cross-check and fallback, or `off`.",
        default="https://www.ecb.europa.eu/stats/eurofxref/eurofxref-daily.xml",
    )
    rate_jump_percent: Decimal = declare_setting(
        "A rate that moves more than this from its last good value stops quoting.",
        default=Decimal(10),
        minimum=0,
    )
    rate_disagreement_percent: Decimal = declare_setting(
        "A rate that differs from every other feed by more than this stops quoting.",
        default=Decimal(3),
        minimum=0,
    )
    quote_seconds: int = declare_setting("A quote's lifetime.", default=60, minimum=1)
    open_quotes_max: int = declare_setting(
        "Unpaid converting quotes per user. One more expires the oldest.", default=10, minimum=1
    )
