"""The last three digits of an amount in minor units select a mock provider's behaviour."""

import time
from enum import IntEnum

from api_server.funding.settings import FundingSettings
from shared.context import get_settings

SETTLE_SECONDS = 0.5
STALL_SECONDS = 20
RETURN_SECONDS = 5


class SimulatedOutcome(IntEnum):
    SETTLE = 0
    FAIL = 901
    STALL = 902
    DUPLICATE = 903
    REORDER = 904
    TIME_OUT = 905
    RETURN_LATE = 906
    NO_WEBHOOK = 907
    PAY_SHORT = 908
    PAY_OVER = 909
    PAY_LATE = 910
    NEED_REVIEW = 911
    WAIT = 912


def get_simulated_outcome(amount_minor: int) -> SimulatedOutcome:
    return (
        SimulatedOutcome(suffix)
        if (suffix := amount_minor % 1000) in SimulatedOutcome
        else SimulatedOutcome.SETTLE
    )


def get_settlement_seconds(outcome: SimulatedOutcome) -> float:
    return STALL_SECONDS if outcome is SimulatedOutcome.STALL else SETTLE_SECONDS


def simulate_timeout() -> None:
    """Sleep for longer than PAYZER_RAIL_TIMEOUT_SECONDS."""
    time.sleep(get_settings(FundingSettings).rail_timeout_seconds + 2)
