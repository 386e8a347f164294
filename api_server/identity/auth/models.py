"""Authentication requests and results. They contain credentials, so they have no `repr`."""

from dataclasses import dataclass
from typing import Literal

from api_server.identity.records import UserRecord

type OtpPurpose = Literal["sign_in", "pin_reset", "phone_change"]


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class OtpRequest:
    phone: str
    purpose: OtpPurpose
    device_token: str | None = None


@dataclass(frozen=True, slots=True)
class SentOtp:
    expires_in: int


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class OtpCredentials:
    phone: str
    code: str
    device_token: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class LoginRequest(OtpCredentials):
    pin: str


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class SignUpRequest(LoginRequest):
    name: str


@dataclass(frozen=True, slots=True, repr=False)
class RefreshRequest:
    refresh_token: str


@dataclass(frozen=True, slots=True, repr=False)
class Session:
    """A session's current tokens, and its user."""

    user: UserRecord
    access_token: str
    expires_in: int
    refresh_token: str
    device_token: str
