"""Schema revision 0001: runs the SQL files of `tables/` in name order."""

from pathlib import Path

from alembic import op

from db.scripts import run_directory

revision = "0001"
down_revision = None


def upgrade() -> None:
    run_directory(op.get_bind(), Path(__file__).parent / "tables")
