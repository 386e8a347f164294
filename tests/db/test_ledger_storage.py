"""The compact ledger: filters over runs, rebuilt responses, and bytes per transfer."""

import itertools
import json
import random
import uuid

import pytest

CARD_IDS_QUERY = "SELECT id FROM cards WHERE user_id = %s ORDER BY slot"


def build_order(payer, **fields):
    call = {"key": str(uuid.uuid4()), "fingerprint": uuid.uuid4().hex}
    return payer._asdict() | call | {"amount_minor": 1} | fields


def execute_orders(database, *orders):
    results = database.call_batch("execute_payments", orders)
    assert [result.error_code for result in results] == [None] * len(orders)
    return results


def create_funded_users(database, user_count):
    users = [database.create_user(f"+1202555{index:04}") for index in range(user_count)]
    for user in users:
        database.credit_card(database.fetch_value(CARD_IDS_QUERY, user.user_id), 10_000)
    return users


def list_all_pages(database, user, **filters):
    items, before = [], None
    while True:
        query = user._asdict() | filters | {"limit": 3, "before": before}
        (page,) = database.call_batch("list_activity", [query])
        items += json.loads(page.body)
        if (before := page.next_position) is None:
            return items
        assert len(items) % 3 == 0


@pytest.fixture
def mixed_history(bare_database):
    """A user whose entries alternate in short runs between cards, types and counterparties."""
    user, *others = create_funded_users(bare_database, 3)
    bare_database.run_sql(
        "INSERT INTO cards (user_id, slot, currency, name) VALUES (%s, 2, 'USD', '')", user.user_id
    )
    card_ids = [row.id for row in bare_database.run_sql(CARD_IDS_QUERY, user.user_id)]
    bare_database.credit_card(card_ids[1], 10_000)
    generator = random.Random(1)
    for _ in range(40):
        card_id, other_card_id = generator.sample(card_ids, 2)
        other = generator.choice(others)
        payer, fields = generator.choice(
            [
                (user, {"card_id": card_id, "to_id": other.user_id}),
                (user, {"card_id": card_id, "to_card_id": other_card_id}),
                (other, {"to_id": user.user_id}),
            ]
        )
        order_count = generator.randint(1, 4)
        execute_orders(bare_database, *(build_order(payer, **fields) for _ in range(order_count)))
    return user, card_ids, [other.user_id for other in others]


def test_each_filter_combination_returns_the_matching_items(bare_database, mixed_history):
    user, card_ids, other_ids = mixed_history
    items = list_all_pages(bare_database, user)
    assert [item["sequence"] for item in items] == list(range(len(items), 0, -1))
    for card_id, with_id, type_name, after in itertools.product(
        [None, *card_ids], [None, *other_ids], [None, "transfer", "move", "faucet"], [0, 31]
    ):
        filters = {"card_id": card_id, "with_id": with_id, "type": type_name, "after": after}
        expected = [
            item
            for item in items
            if card_id in {None, item["card_id"]}
            and with_id in {None, item["counterparty_id"]}
            and type_name in {None, item["type"]}
            and item["sequence"] > after
        ]
        assert list_all_pages(bare_database, user, **filters) == expected, filters


def test_time_search_finds_the_last_earlier_entry(bare_database, mixed_history):
    rows = bare_database.run_sql(
        """SELECT core.get_sequence_before(user_id, bound) AS actual, (
            SELECT count(*) FROM entries WHERE user_id = e.user_id AND created_at < bound
        ) AS expected
        FROM entries e, unnest(ARRAY[created_at, created_at + '1 microsecond']) bound
        WHERE user_id = %s""",
        mixed_history[0].user_id,
    )
    assert len(rows) > 100
    assert [row.actual for row in rows] == [row.expected for row in rows]


def test_statement_lines_of_interleaved_cards_are_complete(bare_database, mixed_history):
    user, card_ids, _ = mixed_history
    items = list_all_pages(bare_database, user)[::-1]
    query = "SELECT body::json FROM api.list_statement_lines(%s, %s, 90, 7)"
    for card_id, after in itertools.product(card_ids, range(91)):
        expected = [item for item in items[after:90] if item["card_id"] == card_id][:7]
        assert bare_database.fetch_value(query, card_id, after) == expected


def test_replay_after_later_payments_is_identical_to_the_first_response(bare_database):
    payer, payee = create_funded_users(bare_database, 2)
    order = build_order(payer, to_id=payee.user_id, amount_minor=5, note='"é"\\\n}')
    (first,) = execute_orders(bare_database, order)
    execute_orders(bare_database, build_order(payee, original_id=json.loads(first.body)["id"]))
    (replay,) = execute_orders(bare_database, order)
    assert (replay.body, replay.replayed) == (first.body, True)
    assert json.loads(replay.body)["note"] == order["note"]


def test_erasure_removes_only_the_closed_users_keys(bare_database):
    closed, other = create_funded_users(bare_database, 2)
    execute_orders(
        bare_database,
        build_order(closed, to_id=other.user_id),
        build_order(other, to_id=closed.user_id),
    )
    bare_database.run_sql("UPDATE users SET closed_at = now() WHERE id = %s", closed.user_id)
    bare_database.run_sql("SELECT core.erase_personal_data(%s, '')", closed.user_id)
    assert bare_database.run_sql(
        """SELECT num_nonnulls(key_digest, fingerprint) FROM transactions
        WHERE type = 'transfer' ORDER BY number"""
    ) == [(0,), (2,)]


def test_transfer_stores_under_700_bytes(bare_database):
    transfer_count, batch_size = 10_000, 100
    users = create_funded_users(bare_database, 10)
    size_query = """SELECT sum(pg_total_relation_size(name))
        FROM unnest('{transactions,ledger_entries,idempotency_keys}'::regclass[]) name"""
    initial_bytes = bare_database.fetch_value(size_query)
    generator = random.Random(1)
    for _ in range(transfer_count // batch_size):
        pairs = [generator.sample(users, 2) for _ in range(batch_size)]
        orders = [build_order(payer, to_id=payee.user_id, note="Lunch") for payer, payee in pairs]
        execute_orders(bare_database, *orders)
    assert (bare_database.fetch_value(size_query) - initial_bytes) / transfer_count < 700
