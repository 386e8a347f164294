"""Statements that probe the database, each on a pool that requests cannot exhaust."""

from sqlalchemy import text

from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_value


def ping_database() -> None:
    with database.connect("health") as connection:
        connection.execute(text("SELECT"))


def commit_probe_write() -> None:
    with database.connect("probe") as connection:
        fetch_value("api.check_writable", connection)
