"""The list of scenarios. A route that none of them calls fails the tests and `make bench`."""

from collections.abc import Callable

from tools.scenarios import (
    accounts,
    browser,
    contacts,
    funding,
    identity,
    live,
    payments,
    pictures,
    statements,
)
from tools.scenarios.runner import ScenarioRunner

SCENARIOS: tuple[Callable[[ScenarioRunner], None], ...] = (
    accounts.run_scenario,
    browser.run_scenario,
    contacts.run_scenario,
    funding.run_scenario,
    identity.run_scenario,
    live.run_scenario,
    payments.run_scenario,
    pictures.run_scenario,
    statements.run_scenario,
)


def run_scenarios(runner: ScenarioRunner) -> None:
    for scenario in SCENARIOS:
        scenario(runner)
