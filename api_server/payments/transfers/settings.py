from shared.settings import Settings, declare_setting


class PaymentSettings(Settings):
    """Payments"""

    payment_lock_timeout_seconds: float = declare_setting(
        "How long a payment retries while its payer or payee is locked, before `account_busy`.",
        default=3,
        minimum=0,
    )
