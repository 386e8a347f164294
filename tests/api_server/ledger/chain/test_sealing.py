from functools import partial

import pytest
from prometheus_client import REGISTRY

from api_server.ledger.chain import queries, sealing
from api_server.ledger.chain.jobs import seal_new_transactions
from api_server.ledger.chain.keys import get_public_key, get_signing_key
from shared.context import get_context
from tests.support.harness import PIN, run_concurrently
from tests.support.ledger_copy import create_checkpoint, find_violations
from tests.support.services import get_gauge

NEW_SECRET = "0123456789abcdef" * 4


@pytest.fixture
def open_writer(ledger, monkeypatch):
    """An uncommitted credit, whose number is below that of a committed one."""
    monkeypatch.setattr(sealing, "WRITER_TIMEOUT_SECONDS", 0)
    with ledger.connect_as_owner() as connection:
        ledger.post_credit(ledger.payer, connection)
        ledger.post_credit(ledger.payee)
        yield connection


def test_checkpoint_covers_commits_that_overtook_an_open_writer(ledger, open_writer):
    assert create_checkpoint().transaction_count == ledger.count_transactions()


def test_late_commit_is_sealed_by_the_next_block(ledger, open_writer):
    first = create_checkpoint()
    open_writer.commit()
    assert find_violations(first) == {}
    second = create_checkpoint()
    assert second.transaction_count == first.transaction_count + 1
    assert find_violations(first, second) == {}


def test_gap_is_sealed_only_after_its_writer_rolls_back(ledger, open_writer):
    assert len(create_checkpoint().open_ranges) == 2
    open_writer.rollback()
    assert len(create_checkpoint().open_ranges) == 1


def test_backlog_is_split_into_blocks(ledger, monkeypatch):
    monkeypatch.setattr(sealing, "BLOCK_TRANSACTIONS_MAX", 2)
    first = create_checkpoint()
    for _ in range(5):
        ledger.post_credit(ledger.payer)
    last = create_checkpoint()
    assert (last.number, last.transaction_count) == (first.number + 3, ledger.count_transactions())
    assert find_violations(first, last) == {}


def test_concurrent_sealers_and_writers_build_one_chain(ledger):
    def post_credits(user):
        for _ in range(30):
            ledger.post_credit(user)
        return []

    def create_checkpoints():
        return [create_checkpoint() for _ in range(10)]

    results = run_concurrently(
        [partial(post_credits, user) for user in (ledger.payer, ledger.payee)]
        + [partial(get_context().call, create_checkpoints)] * 3
    )
    checkpoints = [block for blocks in results for block in blocks]
    assert len({block.number for block in checkpoints}) == 30
    assert create_checkpoint().transaction_count == ledger.count_transactions()
    assert find_violations(*checkpoints) == {}


def test_sealer_failure_before_commit_leaves_a_valid_chain(ledger, monkeypatch):
    def insert_and_fail(connection, block, insert_block=queries.insert_block):
        insert_block(connection, block)
        raise MemoryError

    first = create_checkpoint()
    ledger.post_credit(ledger.payer)
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(queries, "insert_block", insert_and_fail)
        create_checkpoint()
    last = create_checkpoint()
    assert (last.number, find_violations(first, last)) == (first.number + 1, {})


def test_job_appends_no_block_to_an_idle_ledger(ledger):
    checkpoint = create_checkpoint()
    seal_new_transactions()
    assert queries.get_last_block() == checkpoint


def test_job_appends_no_block_without_a_signing_key(ledger):
    checkpoint = create_checkpoint()
    ledger.post_credit(ledger.payer)
    with ledger.use_settings(ledger_signing_key=""):
        seal_new_transactions()
    assert queries.get_last_block() == checkpoint


def test_job_counts_a_deleted_block_once(ledger):
    metric_name = "payzer_ledger_chain_rewrites_total"
    initial_count = REGISTRY.get_sample_value(metric_name)
    seal_new_transactions()
    ledger.tamper("DELETE FROM ledger_blocks")
    seal_new_transactions()
    seal_new_transactions()
    assert REGISTRY.get_sample_value(metric_name) == initial_count + 1


def test_block_signed_by_an_unknown_key_is_not_extended(ledger):
    with (
        ledger.use_settings(ledger_signing_key=NEW_SECRET),
        pytest.raises(sealing.UntrustedBlockError, match="untrusted key"),
    ):
        create_checkpoint()


def test_rotated_key_continues_the_chain(ledger):
    old_checkpoint, old_key = create_checkpoint(), get_public_key(get_signing_key()).hex()
    with ledger.use_settings(ledger_signing_key=NEW_SECRET, ledger_public_keys=old_key):
        new_checkpoint = create_checkpoint()
        assert find_violations(old_checkpoint, new_checkpoint) == {}
    with ledger.use_settings(ledger_signing_key=NEW_SECRET):
        assert find_violations(new_checkpoint) == {}


def test_closing_an_account_erases_notes_and_salt_and_keeps_the_chain_valid(harness, ben):
    author = harness.create_user(100)
    assert author.pay(ben, 100, note="Private").ok
    checkpoint = create_checkpoint()
    assert author.post("/v1/users/me/close", {"pin": PIN}).ok
    assert harness.run_sql(
        "SELECT t.note, u.note_salt FROM users u JOIN entries e ON e.user_id = u.id"
        " JOIN transactions t ON t.id = e.transaction_id WHERE u.id = %s AND t.type = 'transfer'",
        author.id,
    ) == [(None, None)]
    assert find_violations(checkpoint) == {}


def test_worker_seals_a_transfer_and_reports_it(harness, ada, ben):
    block_count = queries.get_last_block().number
    assert ada.pay(ben, 1).ok
    ((number,),) = harness.run_sql(
        "SELECT transaction_number FROM entries WHERE user_id = %s", ben.id
    )
    for _ in range(2):  # The first run to end may have begun before the transfer.
        harness.run_job("seal_ledger")
    assert not any(number in numbers for numbers in queries.get_last_block().open_ranges)
    assert get_gauge(harness, "payzer_ledger_chain_blocks") > block_count
    assert get_gauge(harness, "payzer_ledger_unsealed_seconds") < 600


def test_only_the_worker_process_gets_the_signing_key(harness):
    holders = {
        name
        for name in ("api", "worker", "media", "office", "sandbox")
        if "PAYZER_LEDGER_SIGNING_KEY" in harness.stack.processes[name].options["env"]
    }
    assert holders == {"worker"}
