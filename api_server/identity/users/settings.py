from shared.settings import Settings, declare_setting


class RetentionSettings(Settings):
    """Closed accounts"""

    retention_days: int = declare_setting(
        "How long staff can read a closed account's names, numbers and payout details before they "
        "are purged. The default is five years.",
        default=1827,
        minimum=1,
    )
