"""The fictitious users that `payzer run` creates in a new sandbox."""

from typing import NamedTuple

DEMO_PIN = "246810"


class DemoUser(NamedTuple):
    name: str
    phone: str
    test_funds_minor: int


DEMO_USERS = (
    DemoUser("Ada Demo", "+18085550171", 180_000),
    DemoUser("Ben Demo", "+18085550172", 45_000),
    DemoUser("Chitra Demo", "+919000000171", 4_000_000),
    DemoUser("Dalila Demo", "+254700000171", 6_000_000),
)
