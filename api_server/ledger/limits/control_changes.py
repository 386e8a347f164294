"""Staff changes to tier caps and kill switches. Relaxing either is a proposal."""

from api_server.identity.staff.proposals import Proposal
from api_server.ledger.limits.controls import build_switch_name, list_kill_switches, list_tiers
from api_server.ledger.limits.queries import lower_tier_caps
from shared.error_codes import ErrorCode
from shared.errors import ApiError

# Caps by column, in whole units of the base currency. None is no cap.
type Caps = dict[str, int | None]
CAP_MAX = 10**12
# By default a new tier may convert what it may send, and convert it back.
CONVERSION_TO_SENDING_RATIO = 2


def parse_caps(texts: dict[str, str | None]) -> Caps:
    """Parse each cap that is not None: a whole number, or `none`."""
    return {cap: _parse_cap(cap, text) for cap, text in texts.items() if text is not None}


def _parse_cap(cap: str, text: str) -> int | None:
    if (text := text.strip().lower()) == "none":
        return None
    if not (text.isdecimal() and len(text) < 20 and int(text) <= CAP_MAX):
        raise ApiError(
            ErrorCode.INVALID_REQUEST, f"{cap}: give a whole number up to {CAP_MAX}, or `none`."
        )
    return int(text)


def try_lower_caps(name: str, caps: Caps) -> bool:
    """Store `caps` unless one rises or the tier is new. Returns whether they were stored."""
    return lower_tier_caps(_build_tier_change(name, caps))


def build_tier_proposal(name: str, caps: Caps, reason: str) -> Proposal:
    return Proposal("define_tier", _build_tier_change(name, caps), reason)


def _build_tier_change(name: str, caps: Caps) -> dict[str, object]:
    if name not in {tier.name for tier in list_tiers()}:
        default_caps = {
            f"conversion_{cap}": value and value * CONVERSION_TO_SENDING_RATIO
            for cap, value in caps.items()
            if cap in ("day_max", "month_max")
        }
        caps = default_caps | caps
    return {"name": name, "caps": caps}


def build_resume_proposal(switch: str, reason: str) -> Proposal:
    name = build_switch_name(switch)
    for kill_switch in list_kill_switches():
        if kill_switch.name == name:
            payload = {"name": name, "stopped_at": kill_switch.stopped_at.isoformat()}
            return Proposal("resume_switch", payload, reason)
    raise ApiError(ErrorCode.INVALID_REQUEST, f"`{name.replace(':', ' ')}` is not stopped.")
