from dataclasses import dataclass
from datetime import datetime

from api_server.identity.pin_resets.models import PendingReset
from api_server.identity.records import UserRecord


@dataclass(frozen=True, slots=True, repr=False)
class UserProfile(UserRecord):
    tier: str
    outgoing_frozen: bool
    incoming_frozen: bool
    pending_name: str | None
    pin_reset: PendingReset | None


@dataclass(frozen=True, slots=True, repr=False)
class HistoryRecord:
    """A name or phone number, and the period in which the user had it."""

    value: str
    started_at: datetime
    ended_at: datetime | None


@dataclass(frozen=True, slots=True, repr=False)
class RenameRequest:
    id: str
    user_id: str
    name: str
    requested_at: datetime
    current_name: str
    tier: str
    is_frozen: bool


@dataclass(frozen=True, slots=True, repr=False)
class ProfileChangeRequest:
    """A field that is None stays unchanged."""

    name: str | None = None
    time_zone: str | None = None
    sms_receipts: bool | None = None
    discoverable: bool | None = None


@dataclass(frozen=True, slots=True, repr=False)
class PinRequest:
    pin: str


@dataclass(frozen=True, slots=True, repr=False)
class ClosureRequest(PinRequest):
    return_payments: bool = False


@dataclass(frozen=True, slots=True, repr=False)
class PinChangeRequest(PinRequest):
    new_pin: str


@dataclass(frozen=True, slots=True, repr=False)
class PhoneChangeRequest(PinRequest):
    phone: str
    code: str
