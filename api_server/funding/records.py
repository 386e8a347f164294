"""The typed requests and rows that the funding modules exchange."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, TypedDict

from api_server.web.pagination import PageRequest

type Direction = Literal["deposit", "withdrawal"]
type Status = Literal["pending", "unknown", "settled", "failed", "returned"]
type MethodStatus = Literal["unverified", "ready", "unusable"]
# What a rail needs to reach a payment method. Each rail defines its own keys.
type Route = dict[str, str]


class MethodSnapshot(TypedDict):
    """What a funding stores of its payment method, which may be removed later."""

    id: str
    kind: str
    last_digits: str


@dataclass(frozen=True, slots=True, kw_only=True)
class PaymentMethodRequest:
    """`kind` determines which fields are set: see `method_schemas.FIELDS_BY_KIND`."""

    kind: str
    label: str | None = None
    currency: str | None = None
    holder_name: str | None = None
    iban: str | None = None
    account_number: str | None = None
    bank_code: str | None = None
    country: str | None = None
    routing_number: str | None = None
    account_type: str | None = None
    provider_card_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PaymentMethodUpdate:
    label: str | None = None
    is_default: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class RailRequest:
    currency: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class FundingRequest:
    amount_minor: int
    currency: str
    card_id: str | None = None
    payment_method_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class DepositRequest(FundingRequest):
    rail: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class WithdrawalRequest(FundingRequest):
    pin: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class FundingPageRequest(PageRequest):
    status: Status | None = None
    is_open: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class RepaymentRequest:
    card_id: str | None = None
    amount_minor: int | None = None


@dataclass(frozen=True, slots=True)
class RailOption:
    rail: str
    currency: str
    can_deposit: bool
    can_withdraw: bool
    method_kinds: tuple[str, ...]
    is_paused: bool
    hold_seconds: int


@dataclass(frozen=True, slots=True)
class PaymentMethodRecord:
    """A row of `payment_methods`."""

    id: str
    user_id: str
    created_at: datetime
    route: Route
    rail: str
    kind: str
    status: MethodStatus
    currency: str
    label: str
    last_digits: str
    identity: str
    is_default: bool
    can_deposit: bool
    can_withdraw: bool
    provider_fingerprint: str | None
    account_fingerprint: str | None


@dataclass(frozen=True, slots=True)
class FundingRecord:
    """A row of `fundings`: one deposit or withdrawal."""

    id: str
    number: int
    user_id: str
    card_id: str
    batch_id: str | None
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    # When it was first submitted to its rail. From then on it cannot be cancelled.
    started_at: datetime | None
    # When its status is next fetched, or when the current check's lease expires.
    check_at: datetime | None
    # These three are erased when the account is closed.
    payment_method: MethodSnapshot | None
    route: Route | None
    instructions: dict[str, Any] | None
    is_open: bool
    # Whether it is unsolicited: created for money that arrived without an open deposit.
    unasked: bool
    direction: Direction
    rail: str
    status: Status
    reason: str | None
    reference: str
    provider_id: str | None
    currency: str
    amount_minor: int
    paid_minor: int
    returned_minor: int
    # The anomaly that the rail reported last, and the one that staff reviewed last.
    oddity: str | None
    reviewed_oddity: str | None

    @property
    def net_minor(self) -> int:
        return self.paid_minor - self.returned_minor

    @property
    def position(self) -> int:
        return self.number


@dataclass(frozen=True, slots=True)
class FundingSummary:
    """An `api.funding_summary`: a funding as its owner sees it."""

    position: int
    id: str
    rail: str
    status: Status
    reason: str | None
    card_id: str
    amount_minor: int
    currency: str
    settled_minor: int
    reference: str
    payment_method: MethodSnapshot | None
    instructions: dict[str, Any] | None
    can_cancel: bool
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    hold_seconds: int
    held_minor: int
    release_at: datetime | None
    returned_minor: int
    deferral_reason: str | None


@dataclass(frozen=True, slots=True)
class HoldRecord:
    """An open hold. `amount_minor` is what is still held, and `reference` is its deposit's."""

    position: int
    id: str
    user_id: str
    reason: str
    funding_id: str | None
    amount_minor: int
    currency: str
    created_at: datetime
    release_at: datetime | None
    reference: str | None


@dataclass(frozen=True, slots=True)
class DebtRecord:
    """A debt. The fields from `reference` on are its funding's."""

    position: int
    id: str
    user_id: str
    funding_id: str
    amount_minor: int
    outstanding_minor: int
    written_off_minor: int
    currency: str
    created_at: datetime
    reference: str
    reason: str | None
    card_id: str
    funding_direction: Direction
    funding_amount_minor: int
    funding_created_at: datetime


@dataclass(frozen=True, slots=True)
class SuspenseRecord:
    """`open_minor` is negative for a debit. `user_id` is the owner of its funding, if any."""

    id: int
    funding_id: str | None
    user_id: str | None
    created_at: datetime
    booked_on: date
    rail: str
    currency: str
    open_minor: int
    cause: str
    description: str | None

    @property
    def position(self) -> int:
        return self.id


@dataclass(frozen=True, slots=True)
class AccountLinkRecord:
    id: int
    user_id: str
    source_user_id: str
    created_at: datetime
    review_requested_at: datetime | None
    cleared_at: datetime | None
    identifier_kind: str
    reason: str

    @property
    def position(self) -> int:
        return self.id


@dataclass(frozen=True, slots=True)
class AccountReviewStatus:
    is_under_review: bool
    inherits_limits: bool
    requested_at: datetime | None
