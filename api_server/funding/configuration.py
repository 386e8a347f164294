"""Validation shared by the rails' settings."""

from shared.settings import Settings, SettingsError


def require_all_or_none(settings: Settings, *names: str) -> None:
    """Raise SettingsError if only some of `names` are set. With none set, the rail is disabled."""
    missing = [name for name in names if not getattr(settings, name)]
    if 0 < len(missing) < len(names):
        configured = next(name for name in names if name not in missing)
        raise SettingsError(
            "\n".join(
                f"PAYZER_{name.upper()} is not set, though PAYZER_{configured.upper()} is. "
                "Set all of a rail's settings, or none."
                for name in missing
            )
        )
