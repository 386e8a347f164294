from typing import Any

from redis import Redis

from shared.context import context_resource, get_settings
from shared.rate_limits import REDIS_TIMEOUT_SECONDS
from shared.settings import HttpSettings


@context_resource
def connect_redis() -> Any:
    """Return the application's client. It is Any because redis-py also types results as async."""
    return Redis.from_url(
        get_settings(HttpSettings).redis_url,
        socket_timeout=REDIS_TIMEOUT_SECONDS,
        socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
    )
