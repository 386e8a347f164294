"""The latency of every route, one request at a time."""

import statistics

import click

from payzer.cli.terminal import print_table
from payzer.devstack.stack import Stack
from tools.scenarios.registry import run_scenarios
from tools.scenarios.runner import ScenarioRunner


def measure_routes(stack: Stack, round_count: int) -> dict[str, list[float]]:
    """Return each route's request durations in seconds. Fails if a route has no scenario."""
    runner = ScenarioRunner(stack)
    for _ in range(round_count):
        run_scenarios(runner)
    if uncovered_routes := runner.list_uncovered_routes():
        raise click.ClickException(f"No scenario calls: {', '.join(uncovered_routes)}")
    return runner.durations_seconds


def report_routes(stack: Stack, round_count: int) -> None:
    durations = measure_routes(stack, round_count)
    medians = {route: statistics.median(seconds) for route, seconds in durations.items()}
    click.echo()
    print_table(
        ["Route, slowest first", "Calls", "p50 ms"],
        (
            [route, len(durations[route]), f"{medians[route] * 1000:.1f}"]
            for route in sorted(medians, key=medians.__getitem__, reverse=True)
        ),
    )
