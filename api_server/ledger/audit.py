"""Verifies the ledger's invariants (the `core.audit_` rules in `db/functions/`) and hash chain."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection, text

from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_records, fetch_value
from api_server.ledger.chain import queries, verification
from api_server.ledger.chain.blocks import GENESIS, Block
from api_server.ledger.chain.keys import get_trusted_keys
from api_server.ledger.settings import AuditSettings
from shared.context import get_settings

EXAMPLES_MAX = 10
CHAIN_RULE = "the ledger matches its hash chain, and no transaction is back-dated"
SIGNATURE_RULE = "the hash chain is signed by a trusted key"
CHECKPOINT_RULE = "the hash chain contains each checkpoint"


class Finding(NamedTuple):
    rule: str
    # The number of violations. Stored reports and `payzer_audit_faults` use this name.
    fault_count: int
    examples: list[str]


@dataclass(frozen=True, slots=True)
class _Baseline:
    """The last block that passed an audit."""

    block_number: int
    block_hash: bytes


def run_audit(
    checkpoints: Sequence[Block] = (), trusted_keys: Collection[bytes] | None = None
) -> list[Finding]:
    """Audit the whole ledger, and write nothing. It is consistent if every `fault_count` is 0.

    `trusted_keys` defaults to those in the settings. With none, the chain's signature is not
    checked, and every checkpoint fails.
    """
    trusted_keys = get_trusted_keys() if trusted_keys is None else trusted_keys
    with _begin_snapshot() as connection:
        return _list_findings(connection, GENESIS, trusted_keys, checkpoints)


def run_timed_audit() -> list[Finding]:
    """Audit what was posted since the last audit that passed.

    The whole ledger is audited instead if that finds a violation, if the last audit failed, or if
    the last full one is older than `full_audit_hours`.
    """
    full_audit_interval = timedelta(hours=get_settings(AuditSettings).full_audit_hours)
    trusted_keys = get_trusted_keys()
    with _begin_snapshot() as connection:
        start_block = _find_baseline_block(connection, full_audit_interval)
        findings = _list_findings(connection, start_block, trusted_keys)
        if start_block is not GENESIS and has_violations(findings):
            start_block = GENESIS
            findings = _list_findings(connection, start_block, trusted_keys)
        end_block = GENESIS if has_violations(findings) else queries.get_last_block(connection)
        fetch_value(
            "api.save_audit_baseline",
            connection,
            after=_get_final_number(start_block),
            until=_get_final_number(end_block),
            block_number=end_block.number,
            block_hash=end_block.compute_hash(),
        )
    return findings


def has_violations(findings: Iterable[Finding]) -> bool:
    return any(finding.fault_count for finding in findings)


@contextmanager
def _begin_snapshot() -> Iterator[Connection]:
    with database.begin_transaction() as connection:
        connection.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
        queries.configure_transaction(connection)
        yield connection


def _find_baseline_block(connection: Connection, max_age: timedelta) -> Block:
    """Return `GENESIS` if a full audit is due, or if the chain no longer has that block."""
    for baseline in fetch_records(_Baseline, "api.get_audit_baseline", connection, max_age=max_age):
        block = queries.find_block(connection, baseline.block_number)
        if block and block.compute_hash() == baseline.block_hash:
            return block
    return GENESIS


def _get_final_number(block: Block) -> int | None:
    """Return the number up to which every transaction is sealed, or None if there is none."""
    first_open_number = block.open_ranges[0].start if block.open_ranges else 0
    return first_open_number - 1 if first_open_number > 0 else None


def _list_findings(
    connection: Connection,
    start_block: Block,
    trusted_keys: Collection[bytes],
    checkpoints: Sequence[Block] = (),
) -> list[Finding]:
    violations = {
        CHAIN_RULE: verification.list_chain_violations(connection, start_block, checkpoints)
    }
    if trusted_keys:
        violations[SIGNATURE_RULE] = verification.list_signature_violations(
            connection, trusted_keys
        )
    if checkpoints:
        violations[CHECKPOINT_RULE] = verification.list_checkpoint_violations(
            connection, checkpoints, trusted_keys
        )
    return [
        *fetch_records(Finding, "api.run_audit", connection, after=_get_final_number(start_block)),
        *(_build_finding(rule, messages) for rule, messages in violations.items()),
    ]


def _build_finding(rule: str, violations: Iterator[str]) -> Finding:
    examples = list(islice(violations, EXAMPLES_MAX))
    return Finding(rule, len(examples) + sum(1 for _ in violations), examples)
