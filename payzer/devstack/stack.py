"""The sandbox: PostgreSQL, Redis, the services and the mock providers, in one data directory."""

import fcntl
import hmac
import json
import os
import secrets
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import click
import psycopg
import requests

from db.roles import create_office_login
from payzer.client import Client
from payzer.devstack import ports
from payzer.devstack.postgres import Postgres
from payzer.devstack.process import Process, stop_orphaned_processes
from payzer.devstack.programs import POSTGRES, REDIS, require_programs
from payzer.devstack.settings import StackSettings
from payzer.mock_providers.environments import ENVIRONMENT_BUILDERS

SERVICE_MODULES = {
    "api": "api_server",
    "worker": "api_server.worker",
    "media": "media_socket_server",
    "office": "api_server.backoffice",
    "sandbox": "payzer.mock_providers",
}
API_ROLE = "payzer_service"
OFFICE_ROLE = "payzer_office_service"
# Settings that a user may change for the sandbox. The rest, such as a live database or real
# provider keys left in the shell, never reach it.
TUNABLE = (
    *("RATE_LIMIT_FACTOR", "API_WORKERS", "DATABASE_POOL_SIZE", "TRUSTED_PROXIES", "CORS_ORIGINS"),
    *("COUNTRIES", "PIN_HASH_COST", "ACCESS_TOKEN_SECONDS", "SMS_PER_SECOND"),
    *("DEPOSIT_HOLDS", "NEW_ACCOUNT_DEPOSIT_CAPS", "NEW_ACCOUNT_DAYS"),
    *("BRAND_NAME", "BRAND_LEGAL_NAME", "BRAND_COLOR", "BRAND_LOGO_FILE", "TIER_UPGRADE_TEXT"),
    *("SUPPORT_URL", "SUPPORT_EMAIL", "SUPPORT_PHONE", "TERMS_URL", "PRIVACY_URL"),
)
ENVIRONMENT_FILE = "environment.json"
# What listens on PAYZER_PORT and on each following port.
LISTENERS = ("the API", "the media server", "the sandbox", "the back office")


class AlreadyRunningError(click.ClickException):
    pass


class Stack:
    """Use it as a context manager. `overrides` are settings for all its services."""

    def __init__(self, settings: StackSettings, overrides: dict[str, str] | None = None) -> None:
        self.data_dir = Path(settings.data_dir).expanduser().resolve()
        self.logs = self.data_dir / "logs"
        self.port = settings.port
        self.api_url, self.media_url, self.sandbox_url, self.office_url = (
            f"http://127.0.0.1:{self.port + offset}" for offset in range(len(LISTENERS))
        )
        self.links = {
            "Wallet app": f"{self.api_url}/app/",
            "API": self.api_url,
            "API browser": f"{self.api_url}/docs",
            "Media server": self.media_url,
            "Back office": self.office_url,
            "Sandbox": self.sandbox_url,
        }
        self.processes: dict[str, Process] = {}
        self.environment: dict[str, str] = {}
        self._overrides = overrides or {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        try:
            self._lock_data_dir()
            for offset, purpose in enumerate(LISTENERS):
                ports.require_free_port(self.port + offset, purpose)
            self._start_stores()
            self._start_services()
        except BaseException:
            self._cleanup.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @contextmanager
    def start_stores_only(self) -> Iterator[Self]:
        with self._cleanup:
            self._lock_data_dir()
            self._start_stores()
            yield self

    def derive_secret(self, name: str) -> str:
        """Derive a secret from `name` and the sandbox's persistent seed."""
        return hmac.new(self._seed, name.encode(), "sha256").hexdigest()

    def connect_as_owner(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.postgres.build_url(), autocommit=True)

    def create_service(self, kind: str, name: str | None = None, **settings: object) -> Process:
        """Register a service without starting it. `port=1` sets PAYZER_PORT."""
        values = {f"PAYZER_{key.upper()}": str(value) for key, value in settings.items()}
        environment = (
            self.environment | {"PAYZER_METRICS_PORT": str(self._allocate_port())} | values
        )
        if kind != "office":
            del environment["PAYZER_OFFICE_DATABASE_URL"], environment["PAYZER_OFFICE_SECRET"]
        if kind != "worker":
            del environment["PAYZER_LEDGER_SIGNING_KEY"]
        health_path = {
            "api": f"{environment['PAYZER_PORT']}/validation/api",
            "worker": f"{environment['PAYZER_METRICS_PORT']}/metrics",
            "media": f"{environment['PAYZER_MEDIA_PORT']}/validation/api",
            "office": f"{environment['PAYZER_OFFICE_PORT']}/validation/api",
            "sandbox": f"{environment['PAYZER_SANDBOX_PORT']}/sms?to=none",
        }[kind]
        inherited = {key: value for key, value in os.environ.items() if "PAYZER_" not in key}
        # The mock providers are on loopback, so bypass any HTTP proxy.
        inherited |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        process = Process(
            name or kind,
            [sys.executable, "-P", "-m", SERVICE_MODULES[kind]],
            self.data_dir,
            lambda: _is_responding(f"http://127.0.0.1:{health_path}"),
            options={"env": inherited | environment},
        )
        self.processes[process.name] = process
        return process

    def supervise_processes(self, until: Callable[[], bool]) -> None:
        """Restart each process that exits, until `until()` is true."""
        while not until():
            for process in self.processes.values():
                if process.has_died:
                    click.echo(f"{process.name} died; starting it again. See {process.log}.")
                    if process is self.postgres.process:
                        self.postgres.start()
                    else:
                        process.start()
            time.sleep(0.5)

    def _allocate_port(self) -> int:
        while 0 <= (port := ports.find_free_port()) - self.port < len(LISTENERS):
            pass
        return port

    def _lock_data_dir(self) -> None:
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.data_dir.chmod(0o700)
        lock = self._cleanup.enter_context((self.data_dir / "lock").open("w"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AlreadyRunningError(
                f"A sandbox is already running in {self.data_dir}. "
                "For a second one, set PAYZER_DATA_DIR and PAYZER_PORT."
            ) from None
        stop_orphaned_processes(self.data_dir)
        (self.data_dir / ENVIRONMENT_FILE).unlink(missing_ok=True)
        seed_file = self.data_dir / "seed"
        if not seed_file.exists():
            _write_atomically(seed_file, secrets.token_hex(32))
        self._seed = seed_file.read_bytes()

    def _start_stores(self) -> None:
        # Alembic is slow to import, and a command for a running sandbox does not need it.
        from db.migrate import migrate

        redis_program = require_programs(POSTGRES, REDIS)[1]
        # Not under the data directory: a socket's path may be about a hundred bytes at most.
        socket_link = self.data_dir / "sockets"
        if socket_link.is_symlink() and socket_link.readlink().name.startswith("payzer-"):
            shutil.rmtree(socket_link.readlink(), ignore_errors=True)
        socket_link.unlink(missing_ok=True)
        socket_dir = Path(tempfile.mkdtemp(prefix="payzer-"))
        socket_link.symlink_to(socket_dir)
        self._cleanup.callback(socket_link.unlink, missing_ok=True)
        self._cleanup.callback(shutil.rmtree, socket_dir, ignore_errors=True)
        redis_socket = socket_dir / "redis"
        redis = Process(
            "redis",
            [redis_program, "--port", "0", "--unixsocket", redis_socket, "--save", ""],
            self.data_dir,
            lambda: _is_accepting_connections(redis_socket),
            options={"cwd": self.data_dir},
        )
        self.postgres = Postgres(self.data_dir, socket_dir, self.derive_secret("database owner"))
        self.processes |= {"postgres": self.postgres.process, "redis": redis}
        self._cleanup.callback(self._stop_processes)
        redis.start()
        self.postgres.start()
        database_url = self.postgres.build_url(API_ROLE, self.derive_secret("database"))
        migrate(self.postgres.build_url(), database_url, "sandbox")
        create_office_login(
            self.postgres.build_url(), self._get_office_database_url(), database_url
        )
        self.environment = self._build_environment(database_url, f"unix://{redis_socket}")
        _write_atomically(self.data_dir / ENVIRONMENT_FILE, json.dumps(self.environment))
        self._cleanup.callback((self.data_dir / ENVIRONMENT_FILE).unlink, missing_ok=True)

    def _get_office_database_url(self) -> str:
        return self.postgres.build_url(OFFICE_ROLE, self.derive_secret("office database"))

    def _build_environment(self, database_url: str, redis_url: str) -> dict[str, str]:
        internal_port = self._allocate_port()
        values = {
            "PORT": self.port,
            "MEDIA_PORT": self.port + 1,
            "SANDBOX_PORT": self.port + 2,
            "SANDBOX_DIR": self.data_dir / "sandbox",
            "SANDBOX_LINKS": ",".join(f"{name}={url}" for name, url in self.links.items()),
            "MEDIA_INTERNAL_PORT": internal_port,
            "MEDIA_URLS": f"http://127.0.0.1:{internal_port}",
            "OFFICE_PORT": self.port + 3,
            "OFFICE_SECRET": self.derive_secret("office"),
            "OFFICE_DATABASE_URL": self._get_office_database_url(),
            "DATABASE_URL": database_url,
            "REDIS_URL": redis_url,
            "SERVICE_SECRET": self.derive_secret("service"),
            "TICKET_SECRET": self.derive_secret("tickets"),
            "MEDIA_PUBLIC_URL": self.media_url,
            "TOKEN_KEYS": self.derive_secret("tokens"),
            "HASH_SECRET": self.derive_secret("hashes"),
            "LEDGER_SIGNING_KEY": self.derive_secret("ledger"),
            "COUNTRIES": "all",
        }
        settings = {f"PAYZER_{name}": str(value) for name, value in values.items()}
        for build_environment in ENVIRONMENT_BUILDERS:
            settings |= build_environment(self.sandbox_url, self.derive_secret)
        tuned_names = {f"PAYZER_{name}" for name in TUNABLE} & os.environ.keys()
        return settings | {name: os.environ[name] for name in tuned_names} | self._overrides

    def _start_services(self) -> None:
        # The worker comes second, since its first jobs call the mock providers.
        first = [self.create_service(kind) for kind in SERVICE_MODULES if kind != "worker"]
        worker = self.create_service("worker")
        # Rates from an earlier run may be stale, so the worker is ready only after a new refresh.
        with self.connect_as_owner() as connection:
            connection.execute("DELETE FROM job_runs WHERE name = 'refresh_rates'")
        worker.is_ready = self._has_refreshed_rates
        for stage in (first, [worker]):
            for service in stage:
                service.start(wait=False)
            for service in stage:
                service.wait_until_ready()

    def _has_refreshed_rates(self) -> bool:
        query = "SELECT FROM job_runs WHERE name = 'refresh_rates' AND succeeded_at IS NOT NULL"
        with self.connect_as_owner() as connection:
            return bool(connection.execute(query).rowcount)

    def _stop_processes(self) -> None:
        """Stop in stages, so that each process drains while its dependencies still run."""
        later = ("media", "sandbox", "redis", "postgres")
        first = [name for name in self.processes if name not in later]
        for stage in (first, later[:1], later[1:]):
            running = [self.processes[name] for name in stage if name in self.processes]
            for process in running:
                process.request_stop()
            for process in running:
                process.wait_for_exit()


@contextmanager
def open_sandbox_environment(settings: StackSettings) -> Iterator[dict[str, str]]:
    """Yield the sandbox's settings. If it is stopped, run PostgreSQL and Redis meanwhile."""
    stack = Stack(settings)
    if not (stack.data_dir / "seed").exists():
        raise click.ClickException(
            f"There is no sandbox in {stack.data_dir}. Start one with `make run`, or set "
            "PAYZER_DATA_DIR, or PAYZER_DATABASE_URL for a live database."
        )
    with ExitStack() as running:
        try:
            running.enter_context(stack.start_stores_only())
        except AlreadyRunningError:
            if not (stack.data_dir / ENVIRONMENT_FILE).exists():
                raise click.ClickException("The sandbox is starting. Try again shortly.") from None
        yield json.loads((stack.data_dir / ENVIRONMENT_FILE).read_text())


def _write_atomically(path: Path, text: str) -> None:
    temporary_path = path.with_suffix(".new")
    temporary_path.touch(mode=0o600)
    temporary_path.write_text(text)
    temporary_path.replace(path)


def _is_responding(url: str) -> bool:
    try:
        Client(url).request("GET", "", timeout=2)
    except requests.RequestException:
        return False
    return True


def _is_accepting_connections(unix_socket: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(unix_socket)) == 0
