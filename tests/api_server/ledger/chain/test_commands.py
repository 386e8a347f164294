import json

import pytest

from api_server.ledger.chain.checkpoints import (
    CheckpointFormatError,
    format_checkpoint,
    parse_checkpoint,
)
from tests.support.ledger_copy import create_checkpoint


@pytest.fixture
def checkpoint_file(ledger, tmp_path):
    path = tmp_path / "checkpoint.json"
    path.write_text(format_checkpoint(create_checkpoint()))
    return path


def test_checkpoint_on_standard_output_covers_every_committed_transaction(ledger):
    ledger.post_credit(ledger.payer)
    checkpoint = json.loads(ledger.run_cli("ledger", "checkpoint").stdout)
    assert checkpoint["transaction_count"] == ledger.count_transactions()


def test_auditor_needs_only_the_checkpoint_and_the_public_key(ledger, tmp_path):
    path = tmp_path / "checkpoint.json"
    assert ledger.run_cli("ledger", "checkpoint", path).returncode == 0
    public_key = ledger.run_cli("ledger", "public-key").stdout.strip()
    result = ledger.run_cli(
        "audit", "--checkpoint", path, "--public-key", public_key, ledger_signing_key=""
    )
    assert result.returncode == 0
    assert "ok    the hash chain contains each checkpoint" in result.stdout


def test_audit_of_a_truncated_chain_exits_1(ledger, checkpoint_file):
    ledger.tamper("TRUNCATE ledger_blocks")
    result = ledger.run_cli("audit", "--checkpoint", checkpoint_file)
    assert result.returncode == 1 and "the chain was truncated" in result.stdout


def test_key_in_the_checkpoint_file_is_not_trusted(ledger, checkpoint_file):
    result = ledger.run_cli("audit", "--checkpoint", checkpoint_file, ledger_signing_key="")
    assert result.returncode == 2 and "needs --public-key" in result.stderr


def test_checkpoint_without_a_signing_key_names_the_setting_and_keeps_the_file(
    ledger, checkpoint_file
):
    content = checkpoint_file.read_text()
    result = ledger.run_cli("ledger", "checkpoint", checkpoint_file, ledger_signing_key="")
    assert result.returncode == 1 and "PAYZER_LEDGER_SIGNING_KEY" in result.stderr
    assert checkpoint_file.read_text() == content


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "empty document"),
        (b"[]", "list indices"),
        (b'{"format": "other"}', "its format is 'other'"),
        (b'{"format": "payzer-ledger-1"}', "lacks the field 'number'"),
    ],
)
def test_malformed_checkpoint_error_names_the_cause(content, message):
    with pytest.raises(CheckpointFormatError, match=message):
        parse_checkpoint(content)
