"""Runs docker-compose.yml's own commands, settings and health checks as local processes.

Only addresses change: each container's ports become spare ones on loopback, and PostgreSQL is a
private cluster on a socket.
"""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import yaml
from dotenv import dotenv_values

from payzer.devstack import ports
from payzer.devstack.process import Process
from payzer.devstack.programs import REDIS, require_programs
from tools.reference import ROOT

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
EXAMPLE = dotenv_values(ROOT / ".env.example")
VARIABLE = re.compile(r"\$\{(\w+):([?-])([^}]*)\}")


class Compose:
    def __init__(self, dotenv, directory, socket_dir):
        self.dotenv = dotenv
        self.directory = directory
        self.socket_dir = socket_dir
        self.ports = {
            port: ports.find_free_port() for port in ("6379", "8000", "8001", "8003", "8011")
        }
        self.metrics_ports = {name: ports.find_free_port() for name in SERVICES}
        self.processes = {}

    def get_url(self, port):
        return f"http://127.0.0.1:{self.ports[str(port)]}"

    def resolve_value(self, service, template):
        """Interpolate `template` as Compose does, and substitute this machine's addresses."""
        local_ports = self.ports | {"9100": self.metrics_ports[service]}
        text = re.sub(
            r"\b\d{4}\b", lambda match: str(local_ports.get(match[0], match[0])), template
        )
        text = re.sub(r"0\.0\.0\.0|\b(redis|media)(?=:\d)", "127.0.0.1", text)
        directory = quote(str(self.socket_dir), safe="")
        text = text.replace("@postgres:", f"@{directory}:")
        text = text.replace("--host=127.0.0.1", f"--host={self.socket_dir}")
        return VARIABLE.sub(self._substitute_variable, text)

    def _substitute_variable(self, match):
        name, kind, fallback = match.groups()
        assert kind == "-" or self.dotenv.get(name), f"{name}: {fallback}"
        return self.dotenv.get(name) or fallback

    def build_environment(self, service):
        values = {
            name: self.dotenv.get(name) if value is None else self.resolve_value(service, value)
            for name, value in SERVICES[service]["environment"].items()
        }
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        return {"PATH": path} | {name: value for name, value in values.items() if value is not None}

    def build_command(self, service):
        return [self.resolve_value(service, word) for word in SERVICES[service]["command"]]

    def run_command(self, service, *command, **options):
        """Like `docker compose exec`, or `run` if no command is given."""
        options = {
            "env": self.build_environment(service),
            "cwd": self.directory,
            "text": True,
        } | options
        return subprocess.run(
            command or self.build_command(service), capture_output=True, **options
        )

    def is_healthy(self, service, programs=None):
        kind, program, *arguments = SERVICES[service]["healthcheck"]["test"]
        assert kind == "CMD"
        program = programs / program if programs else program
        check = [program, *(self.resolve_value(service, word) for word in arguments)]
        return self.run_command(service, *check).returncode == 0

    def start_services(self, *services):
        for service in services:
            command = self.build_command(service)
            if service == "redis":
                command = [*require_programs(REDIS), *command[1:], "--bind", "127.0.0.1"]
            # The health check is a process of its own, so it is run only once this port is open.
            port = re.search(
                r"\d{5}", self.resolve_value(service, str(SERVICES[service]["healthcheck"]))
            )
            self.processes[service] = Process(
                service,
                command,
                self.directory,
                lambda name=service, port=int(port[0]): (
                    _is_listening(port) and self.is_healthy(name)
                ),
                options={"env": self.build_environment(service), "cwd": self.directory},
            )
            self.processes[service].start(wait=False)
        for service in services:
            self.processes[service].wait_until_ready()

    def stop_services(self):
        for process in self.processes.values():
            process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
