from shared.settings import Settings, declare_setting


class SmsQuotaSettings(Settings):
    """SMS (the worker)"""

    sms_per_customer_per_hour: int = declare_setting(
        "How many SMS of one category a customer gets in an hour. One summary replaces the rest.",
        default=10,
        minimum=1,
    )
