"""A ledger that can grow, the hot calls on it, and the rows and blocks that each call reads."""

import itertools
import json
import uuid
from contextlib import closing

from psycopg.types.json import Json

from tests.support.bare_database import BareDatabase

READ_COUNTERS = """
SELECT relname, pg_stat_get_xact_tuples_returned(oid), pg_stat_get_xact_blocks_fetched(oid)
FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')
"""
ADD_USERS = """
WITH created AS (
    SELECT api.create_user('+1303' || lpad(serial::text, 7, '0'), 'US', 'Test', 'UTC', 'USD') AS id
    FROM generate_series(%s::integer, %s::integer) serial
), device AS (INSERT INTO devices (user_id) SELECT id FROM created RETURNING id, user_id)
INSERT INTO sessions (user_id, device_id, family_digest, token_digest, expires_at)
SELECT user_id, id, uuid_send(id), '', now() + interval '1 day' FROM device
RETURNING user_id, id AS session_id
"""
ADD_SIDE_ROWS = """
WITH added AS (SELECT unnest(%s::uuid[]) AS id), other AS (SELECT %s::uuid AS id), blocked AS (
    INSERT INTO blocks (user_id, blocked_id) SELECT added.id, other.id FROM added, other
), cancelled AS (
    SELECT api.cancel_idempotency_key(user_id, id, 'cancelled') FROM sessions
    WHERE user_id IN (SELECT id FROM added)
), requested AS (
    INSERT INTO requests (requester_id, payer_id, amount_minor, currency, expires_at)
    SELECT added.id, other.id, 1, 'USD', now() + interval '1 day' FROM added, other
)
SELECT count(*) FROM cancelled
"""
ORDERS_PER_CALL = 300


def build_order(payer, **fields):
    key = str(uuid.uuid4())
    return payer._asdict() | {"key": key, "fingerprint": key} | fields


def build_transfer(payer, payee):
    return build_order(payer, to_id=payee.user_id, amount_minor=1, currency="USD")


def call_successfully(database, function, items):
    results = database.call_batch(function, items)
    assert [result.error_code for result in results] == [None] * len(items)
    return results


class GrowingLedger:
    """Each added user also lengthens the histories of `payer` and `payee`. The payer's entries
    with `rare_payee` and on `rare_card_id` stay at the start of that history."""

    def __init__(self, database):
        self.database = database
        self._user_count = 0
        self.payer, self.payee, self.rare_payee = (
            database.create_user(f"+1202555000{index}") for index in range(3)
        )
        database.run_sql("INSERT INTO tiers (name, day_max) VALUES ('large', 1000000)")
        database.run_sql("UPDATE users SET tier = 'large' WHERE id = %s", self.payer.user_id)
        query = "SELECT id FROM cards WHERE user_id = %s"
        self.card_id = database.fetch_value(query, self.payer.user_id)
        self.rare_card_id, self.spare_card_id = (
            database.fetch_value(
                """INSERT INTO cards (user_id, slot, currency, name)
                VALUES (%s, %s, 'USD', 'Other') RETURNING id""",
                *(self.payer.user_id, slot),
            )
            for slot in (2, 3)
        )
        database.credit_card(self.card_id, 1_000_000)
        database.credit_card(self.rare_card_id, 1)
        self._first_order = build_transfer(self.payer, self.rare_payee)
        (result,) = call_successfully(database, "execute_payments", [self._first_order])
        self.first_receipt = json.loads(result.body)

    def grow_to(self, user_count):
        """Use another connection, so that `database` keeps exactly the plans that it has."""
        writer = BareDatabase(self.database.server, self.database.connection.info.dbname)
        with closing(writer.connection):
            users = writer.run_sql(ADD_USERS, self._user_count + 1, user_count)
            self._user_count = user_count
            writer.run_sql(ADD_SIDE_ROWS, [user.user_id for user in users], self.rare_payee.user_id)
            orders = [build_transfer(self.payer, user) for user in users * 2]
            orders += [build_transfer(user, self.payee) for user in users]
            for batch in itertools.batched(orders, ORDERS_PER_CALL, strict=False):
                call_successfully(writer, "execute_payments", list(batch))

    def list_hot_calls(self):
        """Return each call by name."""
        first_time = self.first_receipt["created_at"]
        history_filters = {
            "no filter": {},
            "before": {"before": 4},
            "after": {"after": 1},
            "since": {"since": first_time},
            "until": {"until": first_time},
            "common card": {"card_id": self.card_id},
            "rare card": {"card_id": self.rare_card_id},
            "common type": {"type": "transfer"},
            "rare type": {"type": "faucet"},
            "absent type": {"type": "reversal"},
            "counterparty id": {"with_id": self.rare_payee.user_id},
            "counterparty phone": {"with_phone": "+12025550002"},
            "common card, rare type": {"card_id": self.card_id, "type": "faucet"},
            "rare card, common type": {"card_id": self.rare_card_id, "type": "transfer"},
            "counterparty, type": {"with_id": self.rare_payee.user_id, "type": "transfer"},
        }
        principal = self.payer._asdict()
        by_phone = {"to_phone": "+12025550001", "amount_minor": 1, "currency": "USD"}
        move = {"to_card_id": self.spare_card_id, "amount_minor": 1, "currency": "USD"}
        run_sql = self.database.run_sql
        return {
            "transfer": lambda: self._pay(build_transfer(self.payer, self.payee)),
            "transfer by phone": lambda: self._pay(build_order(self.payer, **by_phone)),
            "group commit": lambda: self._pay(
                *(build_transfer(self.payer, self.payee) for _ in range(4)),
                build_transfer(self.payee, self.payer),
            ),
            "transfer batch": self._execute_transfer_batch,
            "replay": lambda: self._pay(self._first_order),
            "move": lambda: self._pay(build_order(self.payer, **move)),
            "refund": self._refund_transfer,
            "request payment": self._pay_request,
            "quoted payment": self._pay_quote,
            "limits": lambda: run_sql("SELECT api.get_limits(%s)", self.payer.user_id),
            "cards": lambda: call_successfully(self.database, "list_cards", [principal]),
            "session": lambda: call_successfully(self.database, "check_sessions", [principal]),
            "transaction": lambda: run_sql(
                "SELECT api.get_transaction(%s, %s)", self.payer.user_id, self.first_receipt["id"]
            ),
            "outbox claim": self._claim_outbox,
        } | {
            f"history: {name}": lambda fields=fields: call_successfully(
                self.database, "list_activity", [principal | {"limit": 10} | fields]
            )
            for name, fields in history_filters.items()
        }

    def measure_reads(self):
        """Return `{call: {relation: (rows, blocks)}}`. Each call runs once beforehand, which
        prunes the dead row versions that growth has left."""
        reads = {}
        for name, call in self.list_hot_calls().items():
            call()
            with self.database.connection.transaction():
                before = self._read_counters()
                call()
                reads[name] = {
                    relation: (rows - before[relation][0], blocks - before[relation][1])
                    for relation, (rows, blocks) in self._read_counters().items()
                }
        return reads

    def _read_counters(self):
        return {name: counts for name, *counts in self.database.run_sql(READ_COUNTERS)}

    def _pay(self, *orders):
        return call_successfully(self.database, "execute_payments", list(orders))

    def _execute_transfer_batch(self):
        phones = ["+12025550001", "+12025550001"]
        query = "SELECT api.list_non_contact_phones(%s, %s)"
        assert self.database.fetch_value(query, self.payer.user_id, Json(phones)) == []
        key = str(uuid.uuid4())
        transfers = [{"to": phone, "amount_minor": 1, "currency": "USD"} for phone in phones]
        error_code = self.database.fetch_value(
            "SELECT error_code FROM api.execute_transfer_batch(%s, %s, %s, %s, %s, NULL, %s, %s)",
            *(*self.payer, key, key, Json(transfers), True, False),
        )
        assert error_code is None

    def _refund_transfer(self):
        (result,) = self._pay(build_transfer(self.payer, self.payee))
        self._pay(build_order(self.payee, original_id=json.loads(result.body)["id"]))

    def _pay_request(self):
        request_id = self.database.fetch_value(
            """INSERT INTO requests (requester_id, payer_id, amount_minor, currency, expires_at)
            VALUES (%s, %s, 1, 'USD', now() + interval '1 day') RETURNING id""",
            *(self.payee.user_id, self.payer.user_id),
        )
        self._pay(build_order(self.payer, request_id=request_id))

    def _pay_quote(self):
        body = self.database.fetch_value(
            "SELECT body FROM api.create_quote(%s, NULL, NULL, '1 hour', 1000, 10)",
            Json(build_transfer(self.payer, self.payee)),
        )
        self._pay(build_order(self.payer, quote_id=json.loads(body)["id"]))

    def _claim_outbox(self):
        ids = self.database.fetch_value(
            "SELECT array_agg(id)::text FROM api.claim_outbox('{live,sms}', '{3,3}', '{5,40}', 999)"
        )
        self.database.run_sql("SELECT api.settle_outbox(%s::uuid[], '[]')", ids)
