"""A private PostgreSQL: no TCP listener, a private Unix socket, and password authentication."""

import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click
import psycopg

from payzer.devstack.process import Process
from payzer.devstack.programs import POSTGRES, find_postgres, require_programs

OWNER = "payzer_owner"
DATABASE = "payzer"
# Durability is left as PostgreSQL ships it: fsync and synchronous_commit are on.
SERVER_OPTIONS = {
    "shared_buffers": "256MB",
    "max_wal_size": "2GB",
    "max_connections": "150",
    "timezone": "UTC",
    # Errors can quote rows and parameters.
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
}


class Postgres:
    def __init__(self, data_dir: Path, socket_dir: Path, password: str, name: str = "postgres"):
        self.directory = data_dir / name
        self._socket_dir = socket_dir
        self._password = password
        self.programs = self._find_programs()
        self.directory.mkdir(mode=0o700, exist_ok=True)
        # Popen arguments for its programs, and the path by which they access `directory`.
        self.run_options: dict[str, Any] = {"cwd": "/"}
        self.path = self.directory
        if os.geteuid() == 0:
            self._use_unprivileged_user()
        self.process = Process(
            name,
            [
                *(self.programs / "postgres", "-D", self.path / "data", "-k", socket_dir),
                *(f"--{option}={value}" for option, value in SERVER_OPTIONS.items()),
                *("--port=5432", "--listen_addresses="),
            ],
            data_dir,
            self._is_accepting_connections,
            stop_signal=signal.SIGINT,
            options=self.run_options,
        )

    def build_url(self, user: str = OWNER, password: str = "", database: str = DATABASE) -> str:
        host = quote(str(self._socket_dir), safe="")
        return f"postgresql://{user}:{password or self._password}@{host}:5432/{database}"

    def start(self) -> None:
        if not (self.directory / "data").exists():
            self._create_cluster()
        # The caller holds the data directory's lock, so these lock files are stale.
        (self.directory / "data" / "postmaster.pid").unlink(missing_ok=True)
        (self._socket_dir / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
        self.process.start()
        self.create_database(DATABASE)

    def create_database(self, name: str) -> None:
        with psycopg.connect(self.build_url(database="postgres"), autocommit=True) as connection:
            if not connection.execute(
                "SELECT FROM pg_database WHERE datname = %s", (name,)
            ).rowcount:
                connection.execute(t"CREATE DATABASE {name:i}")

    def _find_programs(self) -> Path:
        version_file = self.directory / "data" / "PG_VERSION"
        if not version_file.exists():
            return require_programs(POSTGRES)[0]
        version = int(version_file.read_text())
        if bin_directory := find_postgres(version):
            return bin_directory
        raise click.ClickException(
            f"{self.directory} needs PostgreSQL {version}, which is missing."
        )

    def _use_unprivileged_user(self) -> None:
        """PostgreSQL does not run as root. Its user may lack access to a parent directory, such as
        /root, so it opens its own directory through an inherited file descriptor."""
        try:
            user = pwd.getpwnam("postgres")
        except KeyError:
            user = pwd.getpwnam("nobody")
        for directory in (self.directory, self._socket_dir):
            os.chown(directory, user.pw_uid, user.pw_gid)
        self.run_options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        if Path("/proc/self/fd").exists():
            descriptor = os.open(self.directory, os.O_RDONLY)
            self.run_options["pass_fds"] = [descriptor]
            self.path = Path(f"/proc/self/fd/{descriptor}")

    def _create_cluster(self) -> None:
        """Run initdb in a temporary directory and rename it, so that creation is atomic."""
        shutil.rmtree(self.directory / "new", ignore_errors=True)
        password_file = self.directory / "password"
        password_file.write_text(self._password)
        password_file.chmod(0o644)
        result = subprocess.run(
            [
                *(self.programs / "initdb", "-D", self.path / "new", "-U", OWNER),
                *("--auth=scram-sha-256", f"--pwfile={self.path / 'password'}"),
                *("--encoding=UTF8", "--locale=C"),
            ],
            capture_output=True,
            text=True,
            **self.run_options,
        )
        password_file.unlink()
        if result.returncode:
            raise click.ClickException(f"Could not create the database:\n{result.stderr}")
        (self.directory / "new").rename(self.directory / "data")

    def _is_accepting_connections(self) -> bool:
        try:
            psycopg.connect(self.build_url(database="postgres")).close()
        except psycopg.OperationalError:
            return False
        return True
