"""The clients' requests and responses, which are the model's only input."""

from collections import Counter
from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from tools.soak.users import User

EXAMPLE_COUNT_MAX = 5


class Invariant(StrEnum):
    DURABILITY = "An acknowledged payment survives a crash"
    IDEMPOTENCY = "A retry never pays twice"
    REJECTION = "A rejected call moves nothing"
    QUOTE = "The quoted amount is what arrives"
    EVENTS = "Every event reaches the media server at least once"
    LEDGER = "Balances and histories equal the model's"
    CONCURRENCY = "No race passes a cap, or settles anything twice"
    RAILS = "Deposits and withdrawals reach the state that their rail reports"
    AVAILABILITY = "No service crashes, and no call gets a 500 or an unexpected error"
    AUDIT = "The audit and the reconciliation pass, and the outbox drains"


class Leg(NamedTuple):
    """One row of one user's history."""

    user_id: str
    card_id: str
    amount_minor: int
    currency: str
    type: str


@dataclass(slots=True, eq=False)
class Operation:
    """One logical request, with all its attempts."""

    number: int
    kind: str
    user: User
    # Identifies its result even without a response: its note, or the id of the request that it
    # pays.
    match_key: Hashable = None
    # The expected result: a payment's sorted legs, or the fields of the created object.
    effect: Hashable = None
    # The id of the refunded payment, request, card or debt.
    subject: str | None = None
    quote_id: str | None = None
    # The number of the all-or-nothing batch that contains this transfer.
    atomic_batch: int | None = None

    # From the first 2xx response: its hash, the created id, and the payer's sequence and balance.
    response_hash: int | None = None
    result_id: str | None = None
    receipt: tuple[int, int] | None = None
    # Whether any attempt had an unknown outcome.
    in_doubt: bool = False
    error_code: str | None = None
    # When the last rejected attempt was sent.
    rejected_at: float = 0

    @property
    def outcome(self) -> Literal["succeeded", "rejected", "unknown"]:
        """A rejected retry does not resolve an earlier attempt, which may still be in flight."""
        if self.response_hash is not None:
            return "succeeded"
        return "unknown" if self.in_doubt else "rejected"

    def __str__(self) -> str:
        return f"{self.kind} {self.number} by {self.user.id} ({self.outcome})"


@dataclass
class Violations:
    counts: Counter[Invariant] = field(default_factory=Counter)
    examples: dict[Invariant, list[str]] = field(default_factory=dict)

    def add(self, invariant: Invariant, description: str) -> None:
        self.counts[invariant] += 1
        if self.counts[invariant] <= EXAMPLE_COUNT_MAX:
            self.examples.setdefault(invariant, []).append(description)

    def copy(self) -> Violations:
        return deepcopy(self)


@dataclass
class Journal:
    users: list[User]
    operations: list[Operation] = field(default_factory=list)
    # The violations that clients detected during the run.
    violations: Violations = field(default_factory=Violations)
    # Counts of per-request network faults and retryable errors.
    network_faults: Counter[str] = field(default_factory=Counter)
    # The behaviour that the mock provider was told to simulate, by deposit id.
    scripted_outcomes: dict[str, str] = field(default_factory=dict)

    def begin_operation(self, kind: str, user: User, subject: str | None = None) -> Operation:
        operation = Operation(len(self.operations), kind, user, subject=subject)
        self.operations.append(operation)
        return operation
