from dataclasses import dataclass
from datetime import datetime

from api_server.infrastructure.brand import BrandSettings
from shared.context import get_settings


@dataclass(frozen=True, slots=True)
class LimitUsage:
    max_minor: int | None
    used_minor: int
    frees_at: datetime | None = None
    frees_minor: int = 0
    fits_at: datetime | None = None

    @property
    def left_minor(self) -> int | None:
        return None if self.max_minor is None else max(self.max_minor - self.used_minor, 0)


@dataclass(frozen=True, slots=True)
class LimitsRequest:
    amount_minor: int | None = None
    currency: str | None = None


@dataclass(frozen=True, slots=True)
class LimitForecast:
    """An `api.limit_forecast`. `name` is a field of `UserLimits`."""

    name: str
    frees_at: datetime | None
    frees_minor: int
    fits_at: datetime | None


@dataclass(frozen=True, slots=True)
class TierCaps:
    """An `api.tier_caps`."""

    name: str
    payment_max_minor: int | None
    day_max_minor: int | None
    month_max_minor: int | None
    balance_max_minor: int | None
    conversion_day_max_minor: int | None
    conversion_month_max_minor: int | None

    @property
    def instructions(self) -> str:
        return get_settings(BrandSettings).tier_upgrade_text


@dataclass(frozen=True, slots=True)
class UserLimits:
    tier: str
    currency: str
    payment: LimitUsage
    day: LimitUsage
    month: LimitUsage
    balance: LimitUsage
    conversion_day: LimitUsage
    conversion_month: LimitUsage
    without_pin: LimitUsage
    outgoing_frozen: bool
    incoming_frozen: bool
    in_debt: bool
    next_tier: TierCaps | None = None


@dataclass(frozen=True, slots=True)
class Tier:
    """Caps are in whole units of the base currency. None is unlimited."""

    name: str
    payment_max: int | None
    day_max: int | None
    month_max: int | None
    balance_max: int | None
    pin_after: int | None
    conversion_day_max: int | None
    conversion_month_max: int | None


@dataclass(frozen=True, slots=True)
class KillSwitch:
    name: str
    reason: str
    stopped_at: datetime


@dataclass(frozen=True, slots=True)
class UserSummary:
    id: str
    phone: str | None
    name: str | None
