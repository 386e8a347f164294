"""Drives any checkout of Payzer as a black box: through its own sandbox, HTTP and SQL."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil
import psycopg

from payzer.devstack import ports
from shared.context import AppContext
from shared.settings import SettingsStore
from tools.bench.sandboxes import SETTINGS


class Checkout(NamedTuple):
    name: str
    directory: Path
    interpreter: Path


THIS_CHECKOUT = Checkout("this", Path(__file__).parents[2], Path(sys.executable))


@dataclass(frozen=True)
class Sandbox:
    name: str
    data_directory: str
    api_url: str
    owner_url: str
    environment: dict[str, str]
    pids: dict[str, int]

    @cached_property
    def context(self) -> AppContext:
        """The sandbox's settings, with which this checkout's code signs tokens and hashes PINs."""
        return AppContext(SettingsStore(self.environment))

    def connect_as_owner(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.owner_url, autocommit=True)

    def fetch_integer(self, query: str) -> int:
        with self.connect_as_owner() as connection:
            return int(connection.execute(query.encode()).fetchall()[0][0])

    def configure_postgres(self, **options: str) -> None:
        with self.connect_as_owner() as connection:
            for name, value in options.items():
                connection.execute(t"ALTER SYSTEM SET {name:i} = {value:l}")
            connection.execute("SELECT pg_reload_conf()")

    def read_cpu_seconds(self) -> dict[str, float]:
        """Return each service's user and system time, including its live and exited children."""
        seconds = dict.fromkeys(self.pids, 0.0)
        for name, pid in self.pids.items():
            parent = psutil.Process(pid)
            for process in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    seconds[name] += sum(process.cpu_times()[:4])
        return seconds


@contextmanager
def start_sandbox(checkout: Checkout) -> Iterator[Sandbox]:
    """Run a new sandbox of `checkout`. If the block succeeds, audit its ledger."""
    # Use the working directory: the default one may be a tmpfs, where fsync is free.
    with (
        tempfile.TemporaryDirectory(prefix=".payzer-bench-", dir=Path.cwd()) as data_directory,
        subprocess.Popen(
            [
                *(checkout.interpreter, "-P", Path(__file__).with_name("sandbox_server.py")),
                *(str(ports.find_free_port(4)), data_directory, json.dumps(SETTINGS)),
            ],
            cwd=checkout.directory,
            env=os.environ | {"PYTHONPATH": str(checkout.directory)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as server,
    ):
        description = server.stdout and server.stdout.readline()
        if not description:
            raise click.ClickException(f"The sandbox of {checkout.directory} did not start.")
        yield Sandbox(checkout.name, **json.loads(description))
        audit_output, _ = server.communicate("audit")
        if server.returncode:
            raise click.ClickException(f"The audit of {checkout.name} failed:\n{audit_output}")
