"""Seeds a sandbox with a large transaction history, and logs in as its users."""

from dataclasses import asdict
from pathlib import Path

from api_server.identity.auth.sessions import start_session
from api_server.infrastructure import database
from api_server.ledger.limits.controls import find_user
from payzer.devstack.stack import Stack
from tools.scenarios.runner import ScenarioRunner, TimedClient


def seed_history(stack: Stack, user_count: int) -> None:
    with stack.connect_as_owner() as connection:
        connection.execute("SELECT set_config('bench.users', %s, false)", (str(user_count),))
        connection.execute(Path(__file__).with_suffix(".sql").read_bytes())
        connection.execute("SELECT api.count_volume(); DISCARD TEMP")
        for statement in ("VACUUM ANALYZE", "CHECKPOINT"):
            connection.execute(statement)


def get_seeded_phone(user_index: int) -> str:
    """User 0 owns 5% of all entries."""
    return f"+1213{2_000_000 + user_index}"


def log_in_seeded_user(runner: ScenarioRunner, user_index: int) -> TimedClient:
    client = TimedClient(runner, get_seeded_phone(user_index))
    user_id = find_user(client.phone).id
    with database.begin_transaction() as connection:
        client.tokens = asdict(start_session(connection, user_id))
    return client
