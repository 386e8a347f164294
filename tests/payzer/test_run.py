"""`payzer run`, from an empty directory."""

import os
import re
import signal
import socket
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from payzer.client import Client
from payzer.devstack import ports
from payzer.devstack.stack import SERVICE_MODULES
from tests.support.harness import wait_until
from tests.support.readme import run_readme_walkthrough


class SandboxRunner:
    def __init__(self, directory):
        self.directory, self.port = directory, ports.find_free_port(4)
        self.environment = {
            name: value for name, value in os.environ.items() if "PAYZER_" not in name
        }
        self.environment |= {"PAYZER_PORT": str(self.port), "PAYZER_PIN_HASH_COST": "4"}
        self.started = []

    def run_cli(self, command):
        process = subprocess.Popen(
            [sys.executable, "-m", "payzer", command],
            cwd=self.directory,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.started.append(process)
        return process

    def run_sandbox(self):
        process, output = self.run_cli("run"), ""
        while "Ben Demo" not in output:
            line = process.stdout.readline()
            assert line, output
            output += line
        assert f"http://127.0.0.1:{self.port}/docs" in output
        return process

    def run_readme(self):
        return run_readme_walkthrough(self.port)


@pytest.fixture
def runner(tmp_path):
    # Deeper than a socket's path may be, with a space, and closed to PostgreSQL's own user.
    directory = tmp_path / ("my long folder name " * 6).strip()
    directory.mkdir(mode=0o700)
    runner = SandboxRunner(directory)
    yield runner
    for process in runner.started:
        with process:
            process.terminate()


def get_socket_dir(data_dir):
    return Path((data_dir / "postgres/data/postmaster.pid").read_text().splitlines()[4])


def have_exited(processes):
    return not any(
        child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in processes
    )


def test_readme_payment_survives_sandbox_kill_and_restart(runner):
    first = runner.run_sandbox()
    receipt = re.search(r'\{"id":"[^"]+","type":"transfer".*?\}', runner.run_readme())[0]
    assert '"amount_minor":-1250' in receipt
    sandbox = Client(f"http://127.0.0.1:{runner.port + 2}")
    for text in ("You sent USD 12.50 to Ben Demo", "You received USD 12.50 from Ada Demo"):
        wait_until(lambda text=text: text in sandbox.request("GET", "/sms").text)
    children = psutil.Process(first.pid).children(recursive=True)
    socket_dir = get_socket_dir(runner.directory / ".payzer")
    first.kill()
    first.wait()
    second = runner.run_sandbox()
    assert have_exited(children) and not socket_dir.exists()
    assert receipt in runner.run_readme()

    children = psutil.Process(second.pid).children(recursive=True)
    second.send_signal(signal.SIGTERM)
    assert second.wait(60) == 0 and have_exited(children)
    assert "The books are sound." in runner.run_cli("audit").communicate()[0]


def test_occupied_port_fails_with_its_number(runner):
    with socket.create_server(("127.0.0.1", runner.port + 1)):
        process = runner.run_cli("run")
        assert f"Port {runner.port + 1}, for the media server, is taken" in process.communicate()[0]
    assert process.returncode == 1


def test_audit_without_sandbox_fails_with_cause(runner):
    process = runner.run_cli("audit")
    assert "There is no sandbox" in process.communicate()[0] and process.returncode == 1


def test_second_sandbox_in_one_directory_fails(harness, runner):
    runner.environment["PAYZER_DATA_DIR"] = str(harness.stack.data_dir)
    assert "already running" in runner.run_cli("run").communicate()[0]


def list_listening_addresses(process):
    parent = psutil.Process(process.pid)
    addresses = set()
    for member in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            addresses |= {
                connection.laddr.ip
                for connection in member.net_connections()
                if connection.status == "LISTEN"
            }
    return addresses


@pytest.mark.parametrize("name", SERVICE_MODULES)
def test_service_listens_only_on_loopback(harness, name):
    assert list_listening_addresses(harness.stack.processes[name]) == {"127.0.0.1"}


@pytest.mark.parametrize("name", ["postgres", "redis"])
def test_database_has_no_tcp_listener(harness, name):
    assert list_listening_addresses(harness.stack.processes[name]) == set()


def test_data_and_socket_directories_are_private(harness):
    for directory in (harness.stack.data_dir, get_socket_dir(harness.stack.data_dir)):
        assert stat.S_IMODE(directory.stat().st_mode) == 0o700
