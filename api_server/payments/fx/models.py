"""The values that cross the conversion feature's boundaries."""

from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal

from api_server.infrastructure.currencies import get_base_currency
from api_server.web.codes import ANY

type MarketKind = Literal["currency", "country"]
MARKET_KINDS: tuple[MarketKind, ...] = ("currency", "country")


@dataclass(frozen=True, slots=True, kw_only=True)
class QuoteRequest:
    to: str | None = None
    to_card_id: str | None = None
    request_id: str | None = None
    original_id: str | None = None
    currency: str | None = None
    card_id: str | None = None
    amount_minor: int | None = None
    receive_amount_minor: int | None = None
    receive_currency: str | None = None


@dataclass(frozen=True, slots=True)
class RateListRequest:
    base: str | None


@dataclass(frozen=True, slots=True)
class Rate:
    """A row of `rates`, or a feed reading that may become one."""

    currency: str
    per_euro: Decimal
    source: str
    as_of: datetime
    stale_at: datetime
    # Why the latest reading was rejected. It completes the sentence "its exchange rate is ...".
    fault: str | None = None
    # An operator's rate as entered: one `anchor_currency` buys `anchor_rate` of `currency`.
    anchor_currency: str | None = None
    anchor_rate: Decimal | None = None

    @property
    def unavailable_reason(self) -> str | None:
        """Why this rate cannot be quoted now, or None."""
        return self.fault or ("stale" if self.stale_at <= datetime.now(UTC) else None)


@dataclass(frozen=True, slots=True)
class MidRate:
    base: str
    currency: str
    rate: str
    source: str
    as_of: datetime
    unavailable: str | None


@dataclass(frozen=True, slots=True)
class ListedCurrency:
    code: str
    name: str
    exponent: int
    is_served: bool


@dataclass(frozen=True, slots=True)
class PriceScope:
    """The conversions to which a price applies. Each value may be ANY."""

    from_currency: str
    to_currency: str
    to_country: str


@dataclass(frozen=True, slots=True)
class Price:
    from_currency: str
    to_currency: str
    margin_bps: int
    fee_bps: int = 0
    fee_fixed_minor: int = 0
    to_country: str = ANY

    @property
    def fee_currency(self) -> str:
        """The currency of `fee_fixed_minor`."""
        return get_base_currency() if self.from_currency == ANY else self.from_currency


@dataclass(frozen=True, slots=True)
class MarketChange:
    kind: MarketKind
    codes: list[str]
