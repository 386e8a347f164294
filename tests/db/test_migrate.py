import shutil
import uuid

import psycopg
import pytest

from db.migrate import HERE, migrate
from db.scripts import ScriptError
from shared.settings import SettingsError


@pytest.fixture
def urls(harness):
    """The owner's and the services' URLs for an empty database."""
    name = f"scratch_{uuid.uuid4().hex}"
    harness.stack.postgres.create_database(name)
    yield (
        harness.stack.postgres.build_url(database=name),
        harness.stack.environment["PAYZER_DATABASE_URL"],
    )
    harness.run_sql(f"DROP DATABASE {name}")


def fetch_rows(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchall()


@pytest.fixture
def live_urls(urls):
    assert migrate(*urls, "live", "kes")
    return urls


@pytest.fixture
def added_script(tmp_path):
    """An extra function file, in a copy of `db` at `tmp_path / "db"`."""
    functions = shutil.copytree(HERE, tmp_path / "db") / "functions"
    with (functions / "manifest.txt").open("a") as manifest:
        manifest.write("addition.sql")
    return functions / "addition.sql"


def test_second_migration_changes_nothing(live_urls):
    assert not migrate(*live_urls, "live")
    assert fetch_rows(live_urls[0], "SELECT mode, base_currency FROM platform") == [("live", "KES")]


def test_live_database_rejects_the_faucet(live_urls):
    query = "SELECT error_code FROM api.credit_test_funds('+12025550123', 5)"
    assert fetch_rows(live_urls[0], query) == [("no_play_money",)]


def test_live_database_rejects_direct_faucet_posting(live_urls):
    legs = "core.build_house_leg('faucet', 5, 'USD'), core.build_house_leg('fees', -5, 'USD')"
    with pytest.raises(psycopg.Error, match="in a live database"):
        fetch_rows(live_urls[0], f"SELECT core.post_transaction('faucet', ARRAY[{legs}])")


def test_live_database_cannot_be_migrated_as_sandbox(live_urls):
    with pytest.raises(SettingsError, match="created as live"):
        migrate(*live_urls, "sandbox")


def test_failing_script_rolls_back_the_migration(urls, added_script, tmp_path):
    added_script.write_text("SELECT 1 / 0")
    with pytest.raises(ScriptError, match=r"addition\.sql"):
        migrate(*urls, "live", source=tmp_path / "db")
    assert fetch_rows(urls[0], "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


def test_changed_functions_are_reloaded_and_keep_the_data(live_urls, added_script, tmp_path):
    fetch_rows(live_urls[0], "SELECT api.create_user('+12025550123', 'US', 'Ada', 'UTC', 'USD')")
    added_script.write_text("CREATE VIEW core.addition AS SELECT name FROM users")
    assert migrate(*live_urls, "live", source=tmp_path / "db")
    assert fetch_rows(live_urls[0], "SELECT name FROM core.addition") == [("Ada",)]
