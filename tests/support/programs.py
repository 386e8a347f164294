"""Installs whichever programs the tests need and the machine lacks."""

from payzer.devstack.programs import (
    NOTO_FONTS,
    POSTGRES,
    REDIS,
    Program,
    build_path_finder,
    require_programs,
)
from tests.support.browser import CHROMIUM
from tests.support.databases import LIBFAKETIME, PGBOUNCER

if __name__ == "__main__":
    require_programs(
        POSTGRES,
        REDIS,
        NOTO_FONTS,
        CHROMIUM,
        PGBOUNCER,
        LIBFAKETIME,
        Program("curl", build_path_finder("curl"), "curl"),
    )
