"""The interface that each payment rail implements, and the registry of rails."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pkgutil import resolve_name
from typing import Any

from api_server.funding.records import (
    Direction,
    FundingRecord,
    MethodStatus,
    PaymentMethodRecord,
    PaymentMethodRequest,
    Route,
    Status,
)
from shared.context import context_resource


@dataclass(frozen=True, slots=True)
class DepositInstructions:
    """How the user pays a deposit. `instructions` follows the `Instructions` schema."""

    provider_id: str | None = None
    instructions: dict[str, Any] | None = None
    expires_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class FundingStatusUpdate:
    """A funding's status at its rail. The amounts are totals, so applying it is idempotent."""

    status: Status
    reason: str | None = None
    paid_minor: int = 0
    returned_minor: int = 0
    provider_id: str | None = None
    # Whether a payment is in flight, which prevents cancellation.
    is_started: bool = False
    # A description of something that needs staff review.
    anomaly: str | None = None
    # Whether the payer has ever disputed this deposit, or returned it as unauthorized.
    is_disputed: bool = False
    # Fields of the deposit's `Instructions` that have changed.
    instructions: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class LinkedPaymentMethod:
    """The columns of a new payment method that its rail determines."""

    identity: str
    route: Route
    currency: str
    label: str
    last_digits: str
    can_deposit: bool
    can_withdraw: bool
    status: MethodStatus = "ready"
    # The provider's identifier for the card or account, which is the same for every user.
    provider_fingerprint: str | None = None


@dataclass(frozen=True, slots=True)
class ProviderTransaction:
    """A payment in a provider's records, and the funding that it references."""

    provider_id: str
    funding_id: str
    # Net of returns. None if it takes `Rail.fetch_status` to determine.
    net_minor: int | None


class Rail(ABC):
    """A method whose provider is unreachable raises `ApiError` with `provider_down`."""

    name: str
    directions: tuple[Direction, ...] = ("deposit", "withdrawal")
    method_kinds: tuple[str, ...] = ()
    # How long after a funding ends its provider may still change the outcome. None: no provider.
    return_window: timedelta | None = None

    @abstractmethod
    def is_configured(self) -> bool: ...

    @abstractmethod
    def supports_currency(self, currency: str) -> bool: ...

    @abstractmethod
    def fetch_status(self, funding: FundingRecord) -> FundingStatusUpdate:
        """Return the status of `funding`, first submitting it if the provider does not have it."""

    def create_deposit_instructions(
        self, deposit_id: str, amount_minor: int, currency: str
    ) -> DepositInstructions:
        """Must move no money: the result is discarded if the deposit is not committed."""
        return DepositInstructions()

    def link_method(self, user_id: str, request: PaymentMethodRequest) -> LinkedPaymentMethod:
        """Register a payment method whose kind is in `method_kinds`."""
        raise NotImplementedError

    def unlink_method(self, method: PaymentMethodRecord) -> None:  # noqa: B027 - an optional hook
        """Remove `method` at the provider."""

    def list_provider_transactions(self, since: datetime) -> Iterator[ProviderTransaction]:
        """Yield the provider's payments created after `since`, for reconciliation."""
        return iter(())

    def get_cash_balances(self) -> dict[str, int]:
        """Return the operator's balances at the bank or provider, in minor units by currency."""
        return {}

    def find_breaks(self) -> Iterator[str]:
        """Yield a description of each reconciliation break that concerns no single payment."""
        return iter(())


# Resolved on first use, because each rail imports this module.
RAIL_REFERENCES = (
    "api_server.funding.rails.bank.rail:rail",
    "api_server.funding.rails.crypto.rail:rail",
    "api_server.funding.rails.moov.rail:rail",
)


@context_resource
def get_rails() -> dict[str, Rail]:
    """Return the configured rails by name."""
    rails: list[Rail] = [resolve_name(reference) for reference in RAIL_REFERENCES]
    return {rail.name: rail for rail in rails if rail.is_configured()}


def list_supporting_rails(currency: str, direction: Direction) -> list[str]:
    return [
        rail.name
        for rail in get_rails().values()
        if direction in rail.directions and rail.supports_currency(currency)
    ]
