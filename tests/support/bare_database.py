"""Migrated databases with no services attached, for tests that call SQL functions directly."""

import uuid
from contextlib import contextmanager

import psycopg
from psycopg.rows import namedtuple_row
from psycopg.types.json import Json
from psycopg.types.string import TextLoader

from payzer.devstack.postgres import DATABASE


class BareDatabase:
    """One connection as the schema's owner. It keeps its cached plans, as a service's does."""

    def __init__(self, server, name):
        self.server = server
        self.url = server.build_url(database=name)
        self.connection = psycopg.connect(self.url, autocommit=True, row_factory=namedtuple_row)
        self.connection.adapters.register_loader("uuid", TextLoader)

    def run_sql(self, query, *values):
        cursor = self.connection.execute(query, values or None)
        return cursor.fetchall() if cursor.description else []

    def fetch_value(self, query, *values):
        return self.run_sql(query, *values)[0][0]

    def call_batch(self, function, items):
        """Call `api.<function>` with a JSON array, and return one `api.result` for each item."""
        return self.run_sql(f"SELECT * FROM api.{function}(%s)", Json(items))

    def confirm_clock(self):
        self.run_sql("SELECT api.check_clock(clock_timestamp())")

    def create_user(self, phone, currency="USD"):
        """Return a row with `user_id` and `session_id`."""
        user_id = self.fetch_value(
            "SELECT api.create_user(%s, 'US', 'Test Person', 'UTC', %s)", phone, currency
        )
        return self.run_sql(
            """WITH device AS (INSERT INTO devices (user_id) VALUES (%s) RETURNING id, user_id)
            INSERT INTO sessions (user_id, device_id, family_digest, token_digest, expires_at)
            SELECT user_id, id, uuid_send(id), '', now() + interval '1 day' FROM device
            RETURNING user_id, id AS session_id""",
            user_id,
        )[0]

    def credit_card(self, card_id, amount_minor):
        self.run_sql(
            """SELECT core.post_transaction('faucet', ARRAY[
                core.build_card_leg(card, %s), core.build_house_leg('faucet', %s, card.currency)
            ]) FROM cards card WHERE id = %s""",
            *(amount_minor, -amount_minor, card_id),
        )


@contextmanager
def create_database(server, template=DATABASE):
    """Yield a copy of `template`, and drop it afterwards."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server.build_url(database="postgres"), autocommit=True) as connection:
        connection.execute(t"CREATE DATABASE {name:i} TEMPLATE {template:i}")
        database = BareDatabase(server, name)
        try:
            yield database
        finally:
            database.connection.close()
            connection.execute(t"DROP DATABASE {name:i} WITH (FORCE)")
