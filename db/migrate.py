"""Migrates a database to this release, in one transaction."""

import hashlib
from pathlib import Path
from typing import Literal

import iso4217
import psycopg
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool, create_engine, text

from db.locks import lock_relations
from db.roles import create_roles
from db.scripts import list_sql_files, run_directory
from shared.settings import Settings, SettingsError, declare_setting

HERE = Path(__file__).parent
MIGRATION_LOCK = 7_299_370_001
# These hold only code, which `functions/` recreates.
CODE_SCHEMAS = ["api", "office", "core"]
type Mode = Literal["sandbox", "live"]


class MigrationSettings(Settings):
    """`payzer migrate`"""

    owner_database_url: str = declare_setting(
        "PostgreSQL as the role that owns the schema and may create roles. Services never get it."
    )
    base_currency: str = declare_setting(
        "The currency that limits are valued in. It is fixed when the database is created.",
        default="USD",
    )


def migrate(
    owner_url: str, api_url: str, mode: Mode, base_currency: str = "USD", source: Path = HERE
) -> bool:
    """Apply new revisions, then the function files if anything changed. Returns whether it did."""
    engine = create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(owner_url), poolclass=NullPool
    )
    with engine.begin() as connection:
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": MIGRATION_LOCK})
        # Waiting for a table would block every payment behind this transaction.
        connection.execute(text("SET LOCAL lock_timeout = '5s'"))
        create_roles(connection, api_url)
        config = build_alembic_config(connection, source)
        digest = _compute_digest(config, source / "functions")
        # A migration blocks every call until it commits, so it runs only after a change.
        is_outdated = _get_stored_digest(connection) != digest
        if is_outdated:
            lock_relations(connection, ["public", *CODE_SCHEMAS])
            # The old views and triggers would obstruct revisions that alter or backfill tables.
            connection.execute(text(f"DROP SCHEMA IF EXISTS {', '.join(CODE_SCHEMAS)} CASCADE"))
            command.upgrade(config, "head")
        _add_currencies(connection)
        _initialize_platform(connection, mode, base_currency.strip().upper())
        if is_outdated:
            run_directory(connection, source / "functions")
            connection.execute(
                text(
                    "UPDATE platform SET functions_digest = :new, migrated_at = clock_timestamp()"
                ),
                {"new": digest},
            )
        # An operator runs this, so it also ends a downtime too long for the services to confirm.
        connection.execute(text("SELECT api.check_clock(clock_timestamp())"))
        return is_outdated


def build_alembic_config(connection: Connection, source: Path) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("path_separator", "newline")
    config.set_main_option("script_location", str(source).replace("%", "%%"))
    config.set_main_option("version_locations", str(source / "revisions").replace("%", "%%"))
    return config


def _compute_digest(config: Config, functions_directory: Path) -> str:
    """Hash the head revision's id and the function files."""
    revision = str(ScriptDirectory.from_config(config).get_current_head())
    contents = b"".join(path.read_bytes() for path in list_sql_files(functions_directory))
    return hashlib.sha256(revision.encode() + contents).hexdigest()


def _get_stored_digest(connection: Connection) -> str | None:
    if connection.scalar(text("SELECT to_regclass('platform')")) is None:
        return None
    digest: str | None = connection.scalar(text("SELECT functions_digest FROM platform"))
    return digest


def _add_currencies(connection: Connection) -> None:
    """New ISO 4217 currencies are added; the exponent of a known one never changes."""
    currencies = [currency for currency in iso4217.Currency if currency.exponent is not None]
    connection.execute(
        text(
            "INSERT INTO currencies (code, exponent, name) SELECT * FROM unnest("
            "CAST(:codes AS text[]), CAST(:exponents AS smallint[]), CAST(:names AS text[])"
            ") ON CONFLICT DO NOTHING"
        ),
        {
            "codes": [currency.code for currency in currencies],
            "exponents": [currency.exponent for currency in currencies],
            "names": [currency.currency_name for currency in currencies],
        },
    )


def _initialize_platform(connection: Connection, mode: Mode, base_currency: str) -> None:
    stored_mode = connection.scalar(text("SELECT mode FROM platform"))
    if stored_mode is None:
        stored_mode = connection.scalar(
            text(
                "INSERT INTO platform (mode, base_currency) "
                "SELECT :mode, code FROM currencies WHERE code = :currency RETURNING mode"
            ),
            {"mode": mode, "currency": base_currency},
        )
        if stored_mode is None:
            raise SettingsError("PAYZER_BASE_CURRENCY is not an ISO 4217 code.")
    if stored_mode != mode:
        raise SettingsError(
            f"This database was created as {stored_mode} and cannot be used as {mode}."
        )
