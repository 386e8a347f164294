"""The messages that the mock has accepted since it started."""

import secrets
from collections import deque
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from shared.context import context_resource

MESSAGE_COUNT_MAX = 100_000


class Message(NamedTuple):
    sid: str
    to: str
    sender: str
    body: str
    created_at: datetime
    # The carrier's error, for a message that was accepted and then not delivered.
    error_code: int | None


@context_resource
def _get_messages() -> deque[Message]:
    return deque(maxlen=MESSAGE_COUNT_MAX)


def store_message(to: str, sender: str, body: str, error_code: int | None = None) -> Message:
    message = Message(f"SM{secrets.token_hex(16)}", to, sender, body, datetime.now(UTC), error_code)
    _get_messages().appendleft(message)
    return message


def list_messages(to: str | None, count: int) -> list[Message]:
    return list(islice((message for message in _get_messages() if to in (None, message.to)), count))
