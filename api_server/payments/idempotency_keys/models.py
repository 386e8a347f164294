from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class KeyRequest:
    key: str


@dataclass(frozen=True, slots=True)
class KeyStatus:
    """An `api.idempotency_key_status`."""

    status: Literal["completed", "cancelled", "unused"]
    response: dict[str, object] | None
