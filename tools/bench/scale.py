"""Compares latencies between a small database and a large one."""

import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import click

from api_server.ledger.audit import run_audit
from payzer.cli.terminal import print_table
from payzer.client import Client, RequestFailedError
from payzer.devstack.stack import Stack
from tools.bench.backoffice import create_admin_client
from tools.bench.history import get_seeded_phone, log_in_seeded_user, seed_history
from tools.bench.routes import measure_routes
from tools.scenarios.runner import ScenarioRunner

SMALL_USER_COUNT = 1000
CALL_COUNT = 30
type Timings = dict[str, float]


def _measure_median_seconds(function: Callable[[], object], call_count: int) -> float:
    seconds = []
    for _ in range(call_count):
        started_at = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - started_at)
    return statistics.median(seconds)


def _fetch_path(client: Client, path: str) -> None:
    response = client.request("GET", path, timeout=600)
    if not response.ok or response.url.endswith("/sign-in"):
        raise RequestFailedError(f"GET {path}: {response.status_code}")


def _pay_random_user(payer: Client, user_count: int) -> None:
    order = {
        "to": get_seeded_phone(random.randrange(1, user_count)),
        "amount_minor": 1,
        "currency": "USD",
    }
    payer.request_json("POST", "/v1/transfers", order)


def _measure_busiest_user(busiest: Client, user_count: int) -> Timings:
    """Time the routes whose cost could grow with history, as the user with the most entries."""
    card_id = busiest.request_json("GET", "/v1/cards")["data"][0]["id"]
    contact_id = busiest.request_json("GET", "/v1/transactions")["data"][0]["counterparty_id"]
    past_date = datetime.now(UTC) - timedelta(days=100)
    paths = {
        "history": "transactions",
        "history of a card": f"transactions?card_id={card_id}",
        "history with one person": f"transactions?with={contact_id}",
        "history of a rare type": "transactions?type=faucet",
        "history long ago": f"transactions?until={past_date:%Y-%m-%d}",
        "card with totals": f"cards/{card_id}",
        "limits": "limits",
        "recent contacts": "people/recent",
        "search, common name": "people/search?q=jose",
        "search, two words": "people/search?q=jose+ab",
        "search, no match": "people/search?q=zzyzx",
        "search, part of a number": "people/search?q=0123",
    }
    timings = {
        name: _measure_median_seconds(partial(_fetch_path, busiest, f"/v1/{path}"), CALL_COUNT)
        for name, path in paths.items()
    }
    timings["payment to anyone"] = _measure_median_seconds(
        partial(_pay_random_user, busiest, user_count), 10 * CALL_COUNT
    )
    for file_format in ("json", "csv", "pdf"):
        path = f"/v1/cards/{card_id}/statements/{past_date:%Y-%m}?format={file_format}"
        timings[f"month's statement, {file_format}"] = _measure_median_seconds(
            partial(_fetch_path, busiest, path), 1
        )
    timings["export"] = _measure_median_seconds(
        partial(_fetch_path, busiest, "/v1/users/me/export"), 1
    )
    return {f"Busiest user: {name}": seconds for name, seconds in timings.items()}


def _measure_back_office(stack: Stack, user_id: str) -> Timings:
    client = create_admin_client(stack)
    paths = {
        "first page": "/",
        "search": "/search?q=jose",
        "busiest user": f"/users/{user_id}",
        "busiest user, unknown Ref": f"/users/{user_id}?reference=00000000",
    }
    return {
        f"Back office: {name}": _measure_median_seconds(partial(_fetch_path, client, path), 10)
        for name, path in paths.items()
    }


def _measure_audit(payer: Client, user_count: int) -> Timings:
    payment_seconds: list[float] = []
    with ThreadPoolExecutor() as pool:
        audit_future = pool.submit(_measure_median_seconds, run_audit, 1)
        while not (payment_seconds and audit_future.done()):
            payment_seconds.append(
                _measure_median_seconds(partial(_pay_random_user, payer, user_count), 1)
            )
            time.sleep(0.05)
    return {
        "The audit": audit_future.result(),
        "A payment during the audit": statistics.median(payment_seconds),
        "The slowest payment during the audit": max(payment_seconds),
    }


def _measure_startup(stack: Stack) -> Timings:
    api = stack.processes["api"]
    api.stop()
    return {"Starting the API": _measure_median_seconds(api.start, 1)}


def measure_at_scale(stack: Stack, user_count: int, round_count: int) -> Timings:
    click.echo(f"Seeding a database with {user_count:,} users and {10 * user_count:,} entries")
    seed_history(stack, user_count)
    durations = measure_routes(stack, round_count)
    timings = {route: statistics.median(seconds) for route, seconds in durations.items()}
    busiest = log_in_seeded_user(ScenarioRunner(stack), 0)
    timings |= _measure_busiest_user(busiest, user_count) | _measure_back_office(
        stack, busiest.tokens["user"]["id"]
    )
    return timings | _measure_audit(busiest, user_count) | _measure_startup(stack)


def report_scale(large: Timings, small: Timings) -> None:
    click.echo()
    print_table(
        ["Slowest first", "Small ms", "Large ms", "Ratio"],
        (
            [
                name,
                f"{small[name] * 1e3:,.1f}",
                f"{large[name] * 1e3:,.1f}",
                f"{large[name] / small[name]:.2f}",
            ]
            for name in sorted(large, key=large.__getitem__, reverse=True)
        ),
    )
