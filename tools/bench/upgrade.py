"""Times the upgrade of a large database from revision 0001. Run `python -m tools.bench.upgrade`."""

import secrets
import tempfile
import time
from pathlib import Path

import click
import psycopg
from alembic import command
from sqlalchemy import NullPool, create_engine, text

from db.migrate import HERE, build_alembic_config, migrate
from db.roles import create_roles
from payzer.devstack.postgres import Postgres

SEED_SCRIPT = Path(__file__).with_suffix(".sql")
SAMPLED_KEY_COUNT = 1000


def _seed_first_revision(owner_url: str, api_url: str, entry_count: int) -> None:
    engine = create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(owner_url), poolclass=NullPool
    )
    with engine.begin() as connection:
        create_roles(connection, api_url)
        command.upgrade(build_alembic_config(connection, HERE), "0001")
        set_count = text("SELECT set_config('bench.entries', :count, true)")
        connection.execute(set_count, {"count": str(entry_count)})
        script = SEED_SCRIPT.read_text(encoding="utf-8")
        connection.exec_driver_sql(script, execution_options={"no_parameters": True})


def _report_upgrade(owner_url: str, api_url: str) -> None:
    with psycopg.connect(owner_url, autocommit=True) as owner:
        size_query = "SELECT pg_size_pretty(pg_database_size(current_database()))"
        size_before = owner.execute(size_query).fetchall()[0][0]
        sampled_keys = owner.execute(
            "SELECT user_id, key, reply FROM idempotency_keys LIMIT %s", [SAMPLED_KEY_COUNT]
        ).fetchall()
        started_at = time.monotonic()
        migrate(owner_url, api_url, "sandbox")
        click.echo(f"Upgraded in {time.monotonic() - started_at:.0f} s")
        click.echo(
            f"Size: {size_before} before, {owner.execute(size_query).fetchall()[0][0]} after"
        )
        replay_query = "SELECT response::text FROM api.get_idempotency_key_status(%s, %s)"
        for user_id, key, first_response in sampled_keys:
            if owner.execute(replay_query, [user_id, key]).fetchall() != [(first_response,)]:
                raise click.ClickException(f"The response of key {key} has changed.")
        audit_query = "SELECT rule FROM api.run_audit() WHERE fault_count > 0"
        if violated_rules := owner.execute(audit_query).fetchall():
            raise click.ClickException(f"The audit failed: {violated_rules}")
        click.echo(f"The audit passed, and {len(sampled_keys):,} sampled keys replay unchanged.")


@click.command()
@click.option("--entries", type=click.IntRange(10_000), default=1_000_000, show_default=True)
def benchmark_upgrade(entries: int) -> None:
    """Seed a database of revision 0001, upgrade it, and verify the result."""
    with tempfile.TemporaryDirectory() as data_path, tempfile.TemporaryDirectory() as socket_path:
        server = Postgres(Path(data_path), Path(socket_path), secrets.token_hex())
        server.start()
        try:
            urls = server.build_url(), server.build_url("bench_api")
            click.echo(f"Seeding {entries:,} entries")
            _seed_first_revision(*urls, entries)
            _report_upgrade(*urls)
        finally:
            server.process.request_stop()
            server.process.wait_for_exit()


if __name__ == "__main__":
    benchmark_upgrade()
