from dataclasses import dataclass
from datetime import datetime

from api_server.identity.auth.models import OtpCredentials, OtpPurpose


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class ResetCompletionRequest(OtpCredentials):
    new_pin: str
    # The name of the new account that an unapproved reset creates.
    name: str = "New customer"
    keep_account: bool = False


@dataclass(frozen=True, slots=True, repr=False)
class PendingReset:
    """An unexpired PIN reset, with its user's `phone` and `name`."""

    id: str
    user_id: str
    phone: str
    name: str
    requested_at: datetime
    ready_at: datetime
    expires_at: datetime
    approved_at: datetime | None
    approved_by: str | None
    awaits_approval: bool

    @property
    def is_approved(self) -> bool:
        return self.approved_at is not None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class OtpCheckRequest(OtpCredentials):
    purpose: OtpPurpose


@dataclass(frozen=True, slots=True)
class CheckedOtp:
    is_registered: bool
    pin_reset: PendingReset | None
