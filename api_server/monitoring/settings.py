from shared.settings import Settings, declare_setting


class MonitoringSettings(Settings):
    """Monitoring"""

    failed_outbox_days: int = declare_setting(
        "How long a message that could not be sent is kept, for staff to retry.",
        default=30,
        minimum=1,
    )
