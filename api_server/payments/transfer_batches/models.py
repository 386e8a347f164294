from dataclasses import dataclass
from typing import NotRequired, TypedDict


# A dict, because the loaded items go to SQL as JSON without being copied.
class BatchItem(TypedDict):
    to: str
    amount_minor: int
    currency: str
    note: NotRequired[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class BatchRequest:
    transfers: list[BatchItem]
    all_or_nothing: bool
    card_id: str | None = None
    pin: str | None = None
