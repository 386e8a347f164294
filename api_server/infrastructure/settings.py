"""The API's own settings. Settings that one feature reads are in its package."""

import os

from shared.settings import Settings, declare_setting


class DatabaseSettings(Settings):
    """The API, its worker and the `payzer` command"""

    database_url: str = declare_setting(
        "PostgreSQL, as a libpq URL, for a role that `payzer migrate` creates. It may list several "
        "hosts, or name a PgBouncer."
    )
    database_pool_size: int = declare_setting(
        "Connections per process, besides 6 kept for payments, feeds and health checks.",
        default=8,
        minimum=1,
    )
    database_timeout_seconds: float = declare_setting(
        "How long the API waits for a statement to commit before it returns `outcome_unknown`.",
        default=10.0,
        minimum=0.1,
    )


class ApiSettings(Settings):
    """The API and its worker"""

    api_workers: int = declare_setting(
        "Processes that serve HTTP. 0 is one for each core, up to 4.", default=0, minimum=0
    )
    media_urls: list[str] = declare_setting(
        "The media servers' internal listeners. The first reachable one is used."
    )
    direct_database_url: str = declare_setting(
        "PostgreSQL with no pooler between, for the relay. Needed only behind PgBouncer.",
        default="",
    )
    cors_origins: list[str] = declare_setting("Web origins that may call the API.", default=[])

    @property
    def worker_count(self) -> int:
        return self.api_workers or min(os.process_cpu_count() or 1, 4)
