from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True, repr=False)
class VisibleProfile:
    """A user as one viewer may see them: an `api.visible_profile`."""

    id: str
    name: str
    phone: str
    picture_url: str | None
    is_contact: bool
    is_blocked: bool


@dataclass(frozen=True, slots=True, repr=False)
class BlockedUser(VisibleProfile):
    position: int


@dataclass(frozen=True, slots=True, repr=False)
class RecentContact(VisibleProfile):
    position: int
    last_transaction_at: datetime


@dataclass(frozen=True, slots=True)
class ReceivableCurrency:
    code: str
    is_primary: bool


@dataclass(frozen=True, slots=True, repr=False)
class LookupRequest:
    phone: str


@dataclass(frozen=True, slots=True, repr=False)
class SearchRequest:
    text: str
    limit: int


@dataclass(frozen=True, slots=True, repr=False)
class PhonePattern:
    """A search text read as a phone number: its possible E.164 prefixes and suffix, in digits."""

    prefixes: tuple[str, ...] = ()
    suffix: str | None = None
    complete_phone: str | None = None
