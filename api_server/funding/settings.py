import re
from functools import cached_property

from shared.settings import Settings, SettingsError, declare_setting

_TIER_PATTERN = r"[^:\s]+"
_HOLD_RULE = re.compile(rf"(bank|moov|crypto|card|us_bank):({_TIER_PATTERN}):([0-9]+)([smhd])")
_CAP_RULE = re.compile(rf"({_TIER_PATTERN}):([0-9]{{1,12}})")
_SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
MAX_HOLD_SECONDS = 365 * 86_400
# They apply to tiers that the settings omit, so that an incomplete list disables no protection.
FALLBACK_HOLD_RULE = "moov:*:7d"
FALLBACK_CAP_RULE = "*:1000"


class FundingSettings(Settings):
    """Deposits and withdrawals"""

    rail_timeout_seconds: float = declare_setting(
        "How long to wait for Moov or BTCPay Server. After that an outcome is unknown.",
        default=10.0,
        minimum=0.1,
    )
    deposit_holds: list[str] = declare_setting(
        "How long a settled deposit is held, as `SOURCE:TIER:PERIOD` rules. A source is a rail, "
        "`card` or `us_bank`; `*` is any tier; a period ends in `s`, `m`, `h` or `d`.",
        default=[FALLBACK_HOLD_RULE, "moov:verified:5d", "moov:business:5d"],
    )
    new_account_deposit_caps: list[str] = declare_setting(
        "What a new account may deposit by card and bank debit, as `TIER:AMOUNT` rules in whole "
        "units of the base currency. `*` is any tier.",
        default=[FALLBACK_CAP_RULE, "verified:5000", "business:25000"],
    )
    new_account_days: int = declare_setting(
        "An account is new until this long after its first card or bank debit deposit that was "
        "not returned.",
        default=30,
        minimum=1,
    )

    def __post_init__(self) -> None:
        if not all(map(_HOLD_RULE.fullmatch, self.deposit_holds)):
            raise SettingsError(
                "PAYZER_DEPOSIT_HOLDS must list rules such as `card:verified:5d`, whose source is "
                "bank, moov, crypto, card or us_bank."
            )
        if max(self._hold_seconds_by_rule.values()) > MAX_HOLD_SECONDS:
            raise SettingsError("PAYZER_DEPOSIT_HOLDS has a period of more than 365 days.")
        if not all(map(_CAP_RULE.fullmatch, self.new_account_deposit_caps)):
            raise SettingsError(
                "PAYZER_NEW_ACCOUNT_DEPOSIT_CAPS must list rules such as `verified:5000`."
            )

    @cached_property
    def _hold_seconds_by_rule(self) -> dict[tuple[str | None, str], int]:
        rules = (rule.split(":") for rule in (FALLBACK_HOLD_RULE, *self.deposit_holds))
        return {
            (source, tier): int(period[:-1]) * _SECONDS_PER_UNIT[period[-1]]
            for source, tier, period in rules
        }

    @cached_property
    def deposit_cap_by_tier(self) -> dict[str, int]:
        rules = (rule.split(":") for rule in (FALLBACK_CAP_RULE, *self.new_account_deposit_caps))
        return {tier: int(amount) for tier, amount in rules}

    def get_hold_seconds(self, rail: str, method_kind: str | None, tier: str) -> int:
        """Return the period of the most specific rule: `method_kind` overrides `rail`, and for
        each of them `tier` overrides `*`. With no matching rule there is no hold."""
        rules = self._hold_seconds_by_rule
        keys = ((method_kind, tier), (method_kind, "*"), (rail, tier), (rail, "*"))
        return next((rules[key] for key in keys if key in rules), 0)
