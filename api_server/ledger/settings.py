from shared.settings import Settings, declare_setting


class AuditSettings(Settings):
    """The timed audit"""

    audit_minutes: int = declare_setting(
        "How often the worker audits what was posted since its last audit.", default=60, minimum=1
    )
    full_audit_hours: int = declare_setting(
        "How often that audit reads the whole ledger instead. With 0 it always does.",
        default=24,
        minimum=0,
    )
