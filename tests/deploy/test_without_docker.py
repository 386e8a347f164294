"""Runs the shell commands of docs/without-docker.md against private PostgreSQL clusters."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest
import requests

from payzer.client import Client
from payzer.devstack import ports
from payzer.devstack.postgres import DATABASE, OWNER, Postgres
from payzer.devstack.process import Process
from tests.support.harness import PIN
from tools.reference import ROOT

PAGE = (ROOT / "docs/without-docker.md").read_text()
HEALTH_PATHS = {
    "media": ("8001", "/validation/ready"),
    "api": ("8000", "/validation/ready"),
    "worker": ("9101", "/metrics"),
    "office": ("8003", "/validation/api"),
}
# Their defaults are the real providers.
MOCKED_SETTING_PREFIXES = ("PAYZER_TWILIO_", "PAYZER_EXCHANGE_API_URL", "PAYZER_ECB_URL")


def get_commands(heading):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)


def is_healthy(url):
    try:
        return Client(url).request("GET", "", timeout=2).ok
    except requests.RequestException:
        return False


class Host:
    def __init__(self, harness, directory, socket_dir):
        self.directory, self.socket_dir = directory, socket_dir
        sandbox = harness.stack.environment
        self.ports = {
            port: str(ports.find_free_port()) for port in re.findall(r"\b(?:80|91)\d\d\b", PAGE)
        }
        self.replacements = self.ports | {
            "/etc/payzer": str(directory / "etc"),
            "/opt/payzer/bin": str(Path(sys.executable).parent),
            "127.0.0.1:5432": f"{quote(str(socket_dir), safe='')}:5432",
            "redis://127.0.0.1:6379": sandbox["PAYZER_REDIS_URL"],
            "runuser -u postgres -- ": "",
            # In a private cluster, OWNER acts as the `postgres` superuser.
            "payzer_owner": "documented_owner",
        }
        self.mock_settings = {
            name: value
            for name, value in sandbox.items()
            if name.startswith(MOCKED_SETTING_PREFIXES)
        }
        self.environment = {"PGHOST": str(socket_dir), "PGUSER": OWNER, "PGPASSWORD": "superuser"}

    def build_command(self, *scripts):
        script = "\n".join([get_commands("Configure")[-1], *scripts])
        pattern = "|".join(map(re.escape, self.replacements))
        return ["sh", "-ec", re.sub(pattern, lambda match: self.replacements[match[0]], script)]

    def run_script(self, *scripts):
        options = {"env": self.environment, "cwd": self.directory, "text": True}
        result = subprocess.run(self.build_command(*scripts), capture_output=True, **options)
        assert result.returncode == 0, result.stderr

    @contextmanager
    def start_cluster(self, name):
        postgres = Postgres(self.directory, self.socket_dir, "superuser", name)
        self.environment["PATH"] = f"{postgres.programs}:{os.environ['PATH']}"
        try:
            postgres.start()
            with psycopg.connect(
                postgres.build_url(database="postgres"), autocommit=True
            ) as connection:
                connection.execute(t"DROP DATABASE {DATABASE:i}")
            self.run_script(*get_commands("Create the database"))
            yield
        finally:
            postgres.process.stop()

    @contextmanager
    def start_services(self, *names):
        """Yield a client of the API."""
        environment = self.environment | self.mock_settings | {"PAYZER_API_WORKERS": "1"}
        with ExitStack() as cleanup:
            for name in names:
                port, path = HEALTH_PATHS[name]
                process = Process(
                    name,
                    self.build_command(f"run_payzer {name} serve {name}"),
                    self.directory,
                    partial(is_healthy, f"http://127.0.0.1:{self.ports[port]}{path}"),
                    options={"env": environment},
                )
                cleanup.callback(process.kill)
                process.start()
            yield Client(f"http://127.0.0.1:{self.ports['8000']}")


@pytest.fixture
def host(harness, tmp_path):
    with tempfile.TemporaryDirectory(prefix="payzer-") as socket_dir:
        host = Host(harness, tmp_path, Path(socket_dir))
        host.environment["PATH"] = os.environ["PATH"]
        values, script, _ = get_commands("Configure")
        overrides = [
            f"{name.removeprefix('PAYZER_')}='{value}'"
            for name, value in host.mock_settings.items()
        ]
        host.run_script(values, *overrides, script)
        yield host


def test_documented_installation_serves_its_user_after_restore(harness, host):
    with host.start_cluster("original"):
        host.run_script(*get_commands("Migrate"))
        with host.start_services(*HEALTH_PATHS) as client:
            client.sign_up(harness.sandbox, harness.generate_phone(), "Ada Example", PIN)
        host.run_script(*get_commands("Back up"))
    with host.start_cluster("restored"):
        host.run_script(*get_commands("Restore"))
        with host.start_services("media", "api") as restored_client:
            restored_client.tokens = client.tokens
            assert restored_client.request_json("GET", "/v1/users/me")["name"] == "Ada Example"
