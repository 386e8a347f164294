"""The model's records. Every amount is in minor units, and the base currency is USD."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

BASE_VALUES = {"USD": Fraction(1), "EUR": Fraction(5, 4)}


def convert_to_base(amount_minor, currency):
    return math.ceil(amount_minor * BASE_VALUES[currency])


@dataclass(frozen=True)
class Tier:
    name: str
    payment: float = math.inf
    day: float = math.inf
    month: float = math.inf
    balance: float = math.inf
    pin_after: float = math.inf
    conversion_day: float = math.inf


@dataclass(eq=False)
class Card:
    id: str
    owner: User = field(repr=False)
    currency: str
    balance: int = 0


@dataclass(eq=False)
class User:
    id: str
    session_id: str
    phone: str
    tier: Tier
    # The primary card first, then by age.
    cards: list[Card] = field(default_factory=list)
    sequence: int = 0
    sent: int = 0
    converted: int = 0
    sent_without_pin: int = 0
    outgoing_frozen: bool = False
    incoming_frozen: bool = False
    in_debt: bool = False
    has_link_review: bool = False
    blocked_ids: set[str] = field(default_factory=set)
    rejected_payer_ids: set[str] = field(default_factory=set)

    @property
    def total_balance(self):
        return sum(convert_to_base(card.balance, card.currency) for card in self.cards)

    @property
    def headroom(self):
        return self.tier.balance - self.total_balance

    def find_card(self, currency=None, card_id=None):
        if card_id:
            return next((card for card in self.cards if card.id == card_id), None)
        return next((card for card in self.cards if currency in (None, card.currency)), None)


@dataclass
class MoneyRequest:
    id: str
    requester: User
    payer: User
    amount: int
    currency: str
    is_pending: bool = True


@dataclass
class Quote:
    """The amounts are inputs: the model checks a quote's execution, not its price."""

    id: str
    from_card: Card
    to_card: Card
    send: int
    receive: int
    request_id: str | None
    original_id: str | None
    is_used: bool = False
    is_expired: bool = False


@dataclass
class Payment:
    type: str
    from_card: Card
    payee: User | None
    to_card: Card | None
    send: int
    receive: int
    note: str | None = None
    request: MoneyRequest | None = None
    original: Payment | None = None
    quote: Quote | None = None
    refunded: int = 0
    # The database generates the id, so the comparison fills in these two.
    id: str | None = None
    first_body: str | None = None

    @property
    def is_conversion(self):
        return self.from_card.currency != self.to_card.currency


@dataclass(frozen=True)
class Outcome:
    error_code: str | None = None
    payment: Payment | None = None
    is_replay: bool = False
    # Fields that the first response must have.
    response: dict | None = None
