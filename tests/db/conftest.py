import tempfile
from pathlib import Path

import pytest

from db.migrate import migrate
from payzer.devstack.postgres import Postgres
from tests.support.bare_database import create_database
from tests.support.databases import run_sql


@pytest.fixture(scope="session")
def bare_server(tmp_path_factory):
    """A migrated PostgreSQL without autovacuum, so statistics change only when a test says so."""
    with tempfile.TemporaryDirectory() as socket_directory:
        server = Postgres(tmp_path_factory.mktemp("bare"), Path(socket_directory), "owner-password")
        server.start()
        try:
            run_sql(server, "ALTER SYSTEM SET autovacuum = off")
            run_sql(server, "SELECT pg_reload_conf()")
            migrate(server.build_url(), server.build_url("api_login", "api-password"), "sandbox")
            yield server
        finally:
            server.process.kill()


@pytest.fixture
def bare_database(bare_server):
    with create_database(bare_server) as database:
        database.confirm_clock()
        yield database
