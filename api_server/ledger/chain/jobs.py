from dataclasses import dataclass
from datetime import timedelta

from prometheus_client import Counter

from api_server.infrastructure import database
from api_server.infrastructure.scheduler import JobSet
from api_server.ledger.chain import keys, queries, sealing
from api_server.ledger.chain.blocks import Block
from api_server.ledger.chain.settings import ChainSettings
from shared.context import context_resource, get_settings
from shared.logging import log

# An idle ledger gets an empty block this often, which keeps `complete_before` current.
IDLE_BLOCK_INTERVAL = timedelta(minutes=10)
CHAIN_REWRITES_TOTAL = Counter(
    "payzer_ledger_chain_rewrites",
    "Detected deletions or changes of a sealed block.",
)

jobs = JobSet()


@dataclass(slots=True)
class _SealerState:
    last_block: Block | None = None


@context_resource
def _get_sealer_state() -> _SealerState:
    return _SealerState()


@jobs.add("seal_ledger", every_seconds=lambda: get_settings(ChainSettings).ledger_seal_seconds)
def seal_new_transactions() -> None:
    if signing_key := keys.get_signing_key():
        state = _get_sealer_state()
        if state.last_block and not _is_block_stored(state.last_block):
            # Sealing continues, because a point-in-time recovery has the same effect.
            CHAIN_REWRITES_TOTAL.inc()
            log.error("ledger chain was rewritten", block_number=state.last_block.number)
            state.last_block = None
        state.last_block = sealing.seal_ledger(signing_key, IDLE_BLOCK_INTERVAL)


def _is_block_stored(block: Block) -> bool:
    with database.connect() as connection:
        return queries.find_block(connection, block.number) == block
