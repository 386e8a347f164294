"""No hot call reads more as the database grows, whatever the statistics were when it was planned.

A connection plans every call, the database grows a hundredfold with no ANALYZE, and the reads of
each table and index are compared at ten and at a hundred times the initial size.
"""

from contextlib import ExitStack

import pytest

from tests.support.bare_database import create_database
from tests.support.databases import run_postgres_program
from tests.support.query_plans import GrowingLedger

SMALL_USER_COUNT = 20
# A tenfold larger B-tree can be one level deeper, and a row can have dead versions.
GROWTH_FACTOR_MAX, SLACK = 2, 20


@pytest.fixture
def exit_stack():
    with ExitStack() as stack:
        yield stack


def create_empty_ledger(database, _exit_stack):
    database.run_sql("ANALYZE")
    return GrowingLedger(database)


def create_new_ledger(database, _exit_stack):
    return GrowingLedger(database)


def create_small_ledger(database, _exit_stack):
    ledger = GrowingLedger(database)
    ledger.grow_to(SMALL_USER_COUNT)
    database.run_sql("DISCARD PLANS")
    return ledger


def create_analyzed_ledger(database, exit_stack):
    ledger = create_small_ledger(database, exit_stack)
    database.run_sql("VACUUM ANALYZE")
    return ledger


def create_restored_ledger(database, exit_stack):
    """A restored database has row counts from building its indexes, but no column statistics."""
    ledger, server = create_small_ledger(database, exit_stack), database.server
    dump = run_postgres_program(server, "pg_dump", database.url)
    ledger.database = exit_stack.enter_context(create_database(server, template="template0"))
    run_postgres_program(server, "psql", "--set=ON_ERROR_STOP=1", ledger.database.url, input=dump)
    return ledger


def list_growing_reads(ledger):
    ledger.measure_reads()
    ledger.grow_to(10 * SMALL_USER_COUNT)
    baseline = ledger.measure_reads()
    ledger.grow_to(100 * SMALL_USER_COUNT)
    return [
        f"{call}: {unit} of {relation} grew from {before} to {after}"
        for call, reads in ledger.measure_reads().items()
        for relation, counts in reads.items()
        for unit, before, after in zip(
            ("rows", "blocks"), baseline[call][relation], counts, strict=True
        )
        if after > GROWTH_FACTOR_MAX * before + SLACK
    ]


@pytest.mark.parametrize(
    "create_ledger",
    [
        create_empty_ledger,
        create_new_ledger,
        create_small_ledger,
        create_analyzed_ledger,
        create_restored_ledger,
    ],
)
def test_reads_stay_bounded_without_analyze(bare_database, exit_stack, create_ledger):
    growing_reads = list_growing_reads(create_ledger(bare_database, exit_stack))
    assert not growing_reads, "\n".join(growing_reads)


def test_sequential_scan_is_detected(bare_database):
    bare_database.run_sql(
        "ALTER FUNCTION api.list_cards SET enable_seqscan = on SET enable_indexscan = off"
    )
    growing_reads = list_growing_reads(GrowingLedger(bare_database))
    assert any(line.startswith("cards: rows of cards grew") for line in growing_reads)
