from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

EPOCH = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True, slots=True)
class OpenCardRequest:
    currency: str | None = None
    name: str | None = None


@dataclass(frozen=True, slots=True)
class UpdateCardRequest:
    name: str | None = None
    is_primary: bool | None = None


@dataclass(frozen=True, slots=True)
class CardDetails:
    """An `api.card_details`."""

    id: str
    name: str
    currency: str
    balance_minor: int
    is_primary: bool
    created_at: datetime
    credited_minor: int
    debited_minor: int
    closed_at: datetime | None = None

    @property
    def position(self) -> int:
        """The pagination key of a closed card: `closed_at` in microseconds since `EPOCH`."""
        return ((self.closed_at or EPOCH) - EPOCH) // timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class GetCardRequest:
    include_closed: bool = False
