import click
import psycopg
from sqlalchemy.exc import DBAPIError

from api_server.identity.staff.settings import OfficeDatabaseSettings
from api_server.infrastructure.settings import DatabaseSettings
from db.migrate import MigrationSettings, migrate
from db.roles import create_office_login
from shared.context import get_context, get_settings


@click.command("migrate")
def migrate_database() -> None:
    """Create or upgrade a live database. The sandbox migrates its own."""
    get_context().settings.validate([MigrationSettings, DatabaseSettings, OfficeDatabaseSettings])
    settings, api_url = get_settings(MigrationSettings), get_settings(DatabaseSettings).database_url
    office_url = get_settings(OfficeDatabaseSettings).office_database_url
    try:
        create_office_login(settings.owner_database_url, office_url, api_url)
        has_changed = migrate(settings.owner_database_url, api_url, "live", settings.base_currency)
    except psycopg.Error as error:
        raise click.ClickException(f"Nothing was changed: {error}") from None
    except DBAPIError as error:
        raise click.ClickException(f"Nothing was changed: {error.orig}") from None
    click.echo("The database is migrated." if has_changed else "The database was up to date.")
