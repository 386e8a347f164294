import shutil

import psycopg
import pytest

from db import locks
from db.migrate import HERE, migrate
from db.scripts import ScriptError

NEXT_REVISION = """
from alembic import op

revision = "next"
down_revision = "{head}"


def upgrade():
    op.execute("ALTER TABLE ledger_entries ALTER line TYPE integer")
    op.execute("UPDATE ledger_entries SET line = line")
"""


@pytest.fixture(scope="module")
def urls(running_harness):
    """The owner's and the services' URLs for a migrated database."""
    stack = running_harness.stack
    stack.postgres.create_database("migration_locks")
    urls = (
        stack.postgres.build_url(database="migration_locks"),
        stack.environment["PAYZER_DATABASE_URL"],
    )
    migrate(*urls, "live")
    yield urls
    running_harness.run_sql("DROP DATABASE migration_locks")


@pytest.fixture
def next_release(urls, tmp_path):
    """A `db` directory with one more revision, which views and triggers would obstruct."""
    source = shutil.copytree(HERE, tmp_path / "db")
    head = max(path.name for path in (source / "revisions").glob("[0-9]*"))
    (source / "revisions" / "next.py").write_text(NEXT_REVISION.format(head=head))
    yield source
    with psycopg.connect(urls[0]) as owner:
        owner.execute("UPDATE alembic_version SET version_num = %s", (head,))
    migrate(*urls, "live")


def test_revision_may_alter_and_backfill_a_table_that_has_views_and_guards(urls, next_release):
    assert migrate(*urls, "live", source=next_release)


def test_migration_blocked_by_a_long_reader_names_the_table(urls, next_release, monkeypatch):
    monkeypatch.setattr(locks, "TOTAL_TIMEOUT_SECONDS", 0)
    with psycopg.connect(urls[0]) as reader:
        reader.execute("SELECT FROM job_runs")
        with pytest.raises(ScriptError, match="job_runs could not be locked"):
            migrate(*urls, "live", source=next_release)


def test_up_to_date_database_is_not_locked(urls):
    with psycopg.connect(urls[0]) as reader:
        reader.execute("SELECT FROM users")
        assert not migrate(*urls, "live")
