"""A sandbox login for code that acts as both customers and staff: seeding, tests, benchmarks."""

import os

from psycopg.conninfo import make_conninfo

from db.roles import create_combined_login

COMBINED_ROLE = "payzer_sandbox_service"


def use_combined_role(owner_url: str) -> None:
    """Make this process connect with the privileges of both the API and the back office.

    Call it with the sandbox's settings in the environment, before the first query.
    """
    url = make_conninfo(os.environ["PAYZER_OFFICE_DATABASE_URL"], user=COMBINED_ROLE)
    create_combined_login(owner_url, url)
    os.environ["PAYZER_DATABASE_URL"] = url
