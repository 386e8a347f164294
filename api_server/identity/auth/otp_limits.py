"""Rate limits on SMS code requests. Known and unknown devices consume separate ones."""

import math

from api_server.identity.auth.settings import AuthSettings
from shared.context import context_resource, get_settings
from shared.rate_limits import RateLimit, get_client_address

# SMS pumping targets consecutive numbers. A range is 1,000 of them.
RANGE_DIGITS = 3
# The rest of PAYZER_CODES_PER_DAY is reserved for known devices.
UNKNOWN_DEVICE_SHARE = 0.75


PER_ADDRESS = RateLimit("codes from this address", "30/hour; 100/day", fail_closed=True)
# A third of PER_RANGE, so one address cannot exhaust a range. A verified code is refunded, so
# customers who share an address do not consume it.
PER_ADDRESS_AND_RANGE = RateLimit(
    "unused codes from this address for similar numbers", "10/hour; 30/day", fail_closed=True
)
PER_NUMBER = RateLimit("codes for this number", "5/15 minutes; 15/day", fail_closed=True)
PER_RANGE = RateLimit("codes for numbers like this one", "30/hour; 100/day", fail_closed=True)
PER_DEVICE = RateLimit("codes for this device", "5/15 minutes; 15/day", fail_closed=True)
# Twice PER_DEVICE: a stolen device cannot exhaust it, and adding devices yields few extra codes.
PER_NUMBER_KNOWN_DEVICES = RateLimit("codes for this account's devices", "30/day", fail_closed=True)


@context_resource
def _get_daily_limit(name: str, share: float) -> RateLimit:
    code_count = math.ceil(get_settings(AuthSettings).codes_per_day * share)
    return RateLimit(name, f"{code_count}/day", fail_closed=True)


def consume_otp_limits(phone: str, requester: str, *, is_known_device: bool) -> None:
    """Count one code request. Limits are consumed from narrowest to widest, so a rejected request
    leaves the wider ones to other callers."""
    if is_known_device:
        PER_DEVICE.consume(requester)
        PER_NUMBER_KNOWN_DEVICES.consume(phone)
    else:
        PER_ADDRESS.consume(get_client_address())
        PER_ADDRESS_AND_RANGE.consume(_build_range_key(phone, requester))
        PER_NUMBER.consume(phone)
        PER_RANGE.consume(phone[:-RANGE_DIGITS])
        _get_daily_limit("codes today for new devices", UNKNOWN_DEVICE_SHARE).consume("all")
    _get_daily_limit("codes today", 1).consume("all")


def refund_verified_otp(phone: str, requester: str) -> None:
    PER_ADDRESS_AND_RANGE.refund(_build_range_key(phone, requester))


def _build_range_key(phone: str, requester: str) -> str:
    return f"{requester}:{phone[:-RANGE_DIGITS]}"
