"""Schema revision 0002: runs the SQL files of `0002/` in name order."""

from pathlib import Path

from alembic import op

from db.scripts import run_revision

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    run_revision(op.get_bind(), Path(__file__).parent / "0002")
