"""Standbys and PgBouncer, configured as in docs/resilience.md."""

import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from payzer.devstack.postgres import DATABASE, Postgres
from payzer.devstack.process import Process
from payzer.devstack.programs import Program, build_path_finder, require_programs
from tests.support.harness import wait_until

PGBOUNCER = Program("PgBouncer", build_path_finder("pgbouncer", "/usr/sbin/pgbouncer"), "pgbouncer")
LIBFAKETIME = Program(
    "libfaketime",
    lambda: next(
        (
            path
            for pattern in ("lib*/faketime", "lib/*/faketime")
            for path in Path("/usr").glob(f"{pattern}/libfaketime.so.1")
        ),
        None,
    ),
    "libfaketime",
)


def run_postgres_program(server, program, *arguments, **options):
    """Run one of PostgreSQL's programs as the server's user, and return its output."""
    command = [server.programs / program, *arguments]
    process = subprocess.run(command, capture_output=True, **server.run_options, **options)
    assert process.returncode == 0, process.stderr.decode()
    return process.stdout


def run_sql(server, query, *values):
    with psycopg.connect(server.build_url(), autocommit=True) as connection:
        cursor = connection.execute(query, values or None)
        return cursor.fetchall() if cursor.description else []


def build_multi_host_url(url, *servers):
    """The same role and database, on whichever of these servers is the primary."""
    hosts = [urlsplit(server.build_url()).netloc.partition("@")[2] for server in servers]
    return f"{url.partition('@')[0]}@{','.join(hosts)}/{DATABASE}"


@contextmanager
def _create_socket_directory():
    directory = Path(tempfile.mkdtemp(prefix="payzer-"))
    try:
        yield directory
    finally:
        shutil.rmtree(directory)


@contextmanager
def start_server(stack, name):
    """A PostgreSQL with the stack's owner and password. It is empty until its first start."""
    with _create_socket_directory() as sockets:
        server = Postgres(stack.data_dir, sockets, stack.derive_secret("database owner"), name)
        try:
            yield server
        finally:
            server.process.kill()
            shutil.rmtree(server.directory)


@contextmanager
def start_standby(stack):
    """Start a standby whose `application_name` is `standby`."""
    with start_server(stack, "standby") as standby:
        source = make_conninfo(stack.postgres.build_url(), application_name="standby")
        copy = ("--dbname", source, "--pgdata", standby.path / "data", "--write-recovery-conf")
        run_postgres_program(standby, "pg_basebackup", *copy, "--checkpoint=fast", "--no-sync")
        standby.start()
        yield standby


@contextmanager
def start_synchronous_standby(stack):
    primary = stack.postgres
    with start_standby(stack) as standby:
        try:
            run_sql(primary, "ALTER SYSTEM SET synchronous_standby_names = 'ANY 1 (standby)'")
            run_sql(primary, "SELECT pg_reload_conf()")
            wait_until(
                lambda: run_sql(
                    primary, "SELECT 1 FROM pg_stat_replication WHERE sync_state = 'quorum'"
                )
            )
            yield standby
        finally:
            if not primary.process.pid:
                primary.start()
            run_sql(primary, "ALTER SYSTEM RESET synchronous_standby_names")
            run_sql(primary, "SELECT pg_reload_conf()")


@contextmanager
def start_pgbouncer(stack, server_connections):
    """PgBouncer in transaction mode. Yields the services' database URL through it."""
    direct = conninfo_to_dict(stack.environment["PAYZER_DATABASE_URL"])
    options = {
        name: value for name, value in stack.postgres.run_options.items() if name != "pass_fds"
    }
    with _create_socket_directory() as directory:
        (directory / "users").write_text(f'"{direct["user"]}" "{direct["password"]}"\n')
        (directory / "pgbouncer.ini").write_text(
            f"[databases]\n{DATABASE} = host={direct['host']} port={direct['port']}\n"
            f"[pgbouncer]\nunix_socket_dir = {directory}\nlisten_port = {direct['port']}\n"
            f"auth_type = scram-sha-256\nauth_file = {directory / 'users'}\n"
            f"pool_mode = transaction\ndefault_pool_size = {server_connections}\n"
            # Each transaction gets a different, reset session, so any dependence on session
            # state fails deterministically.
            "server_round_robin = 1\nserver_reset_query_always = 1\n"
        )
        if "user" in options:
            for path in (directory, *directory.iterdir()):
                shutil.chown(path, options["user"], options["group"])
        url = make_conninfo(**direct | {"host": str(directory)})
        command = [require_programs(PGBOUNCER)[0], directory / "pgbouncer.ini"]
        process = Process(
            "pgbouncer",
            command,
            stack.data_dir,
            lambda: _is_accepting_connections(url),
            signal.SIGKILL,
            options,
        )
        try:
            process.start()
            yield url
        finally:
            process.kill()


def _is_accepting_connections(url):
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True
