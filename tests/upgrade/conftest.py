"""Starts today's sandbox on a database that a released commit wrote."""

import gzip
import hmac
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from payzer.devstack import ports
from payzer.devstack.postgres import Postgres
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import Stack
from tests.support import databases
from tests.support.harness import SandboxHarness

RELEASE_DIRECTORIES = sorted((Path(__file__).parent / "releases").iterdir())
SETTINGS = {"PAYZER_API_WORKERS": "1", "PAYZER_PIN_HASH_COST": "4"}
# The recording ages, so its deadlines move forward by its age. Nothing else in it is changed.
POSTPONE_DEADLINES = """
CREATE TEMPORARY TABLE recording AS SELECT now() - max(created_at) AS age FROM entries;
UPDATE sessions SET expires_at = expires_at + age FROM recording;
UPDATE requests SET expires_at = expires_at + age FROM recording WHERE status = 'pending';
UPDATE pin_resets SET ready_at = ready_at + age, expires_at = expires_at + age FROM recording;
UPDATE fundings SET expires_at = expires_at + age, check_at = check_at + age FROM recording;
"""


def restore_cluster(stack, seed, *scripts):
    """Create the stack's PostgreSQL cluster from psql scripts, without migrating it."""
    (stack.data_dir / "seed").write_text(seed)
    owner_password = hmac.new(seed.encode(), b"database owner", "sha256").hexdigest()
    with tempfile.TemporaryDirectory() as socket_directory:
        server = Postgres(stack.data_dir, Path(socket_directory), owner_password)
        server.start()
        try:
            for script in scripts:
                databases.run_postgres_program(
                    server, "psql", "--set=ON_ERROR_STOP=1", server.build_url(), input=script
                )
        finally:
            server.process.request_stop()
            server.process.wait_for_exit()


def disable_bank_simulator(store_directory):
    """Store the switch before the first start, or the pending fundings would settle at once."""
    script = (
        "from shared.context import AppContext, install_context\n"
        "install_context(AppContext.from_environment())\n"
        "from payzer.mock_providers.bank import simulator\n"
        "simulator.set_enabled(False)"
    )
    environment = {"PAYZER_SANDBOX_DIR": str(store_directory), "PAYZER_SANDBOX_PORT": "1"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


@pytest.fixture(scope="module", params=RELEASE_DIRECTORIES, ids=lambda path: path.name)
def release_directory(request):
    return request.param


@pytest.fixture(scope="module")
def recording(release_directory):
    """The credentials, and the responses that the release gave for its database."""
    return json.loads(gzip.decompress((release_directory / "responses.json.gz").read_bytes()))


@pytest.fixture(scope="module")
def upgraded(release_directory, recording, tmp_path_factory):
    data_directory = tmp_path_factory.mktemp("upgrade")
    stack = Stack(StackSettings(ports.find_free_port(4), str(data_directory)), SETTINGS)
    dump = gzip.decompress((release_directory / "database.sql.gz").read_bytes())
    restore_cluster(stack, recording["seed"], dump, POSTPONE_DEADLINES.encode())
    disable_bank_simulator(data_directory / "sandbox")
    with stack:
        yield SandboxHarness(stack)
