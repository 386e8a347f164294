"""Alembic's environment. `db.migrate` passes a connection with an open transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
