"""Health checks. Each one exercises the dependency that it names."""

from collections.abc import Callable

from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import get_limiter


def build_probe_response(**checks: Callable[[], object]) -> dict[str, str]:
    """Run the named checks. Raises `dependency_down` if any raises or returns a falsy value."""
    down = [name for name, check in checks.items() if not _is_healthy(check)]
    if down:
        raise ApiError(ErrorCode.DEPENDENCY_DOWN, f"Down: {', '.join(down)}.")
    return {"status": "ok"}


def is_redis_available() -> bool:
    return get_limiter().storage.check()


def _is_healthy(check: Callable[[], object]) -> bool:
    try:
        return bool(check())
    except Exception:
        return False
