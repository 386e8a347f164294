"""This checkout's hot-path throughput, as a ratio to the pgbench baseline."""

import random
from datetime import timedelta
from functools import partial
from statistics import median

import click

from api_server.payments.fx.models import QuoteRequest
from api_server.payments.fx.queries import create_quote
from payzer.cli.terminal import print_table
from payzer.devstack.stack import Stack
from tools.bench.checkouts import Sandbox
from tools.bench.load import PgbenchBaseline
from tools.bench.measurement import Measurement, measure_workload, prepare_sandbox
from tools.bench.population import get_principal
from tools.bench.reporting import HEADINGS, format_cells
from tools.bench.sandbox_server import describe_stack
from tools.bench.users import User, create_users
from tools.bench.workloads import USER_COUNT, WORKLOADS, UserRequest, Workload

OPEN_QUOTES_MAX = 1_000_000


def _build_quoted_transfer(
    payees: list[User], generator: random.Random, user_count: int
) -> UserRequest:
    """A quote is single-use, so each request gets its own before the measurement starts."""
    payer = generator.randrange(user_count)
    quote = create_quote(
        get_principal(payer),
        QuoteRequest(
            to=generator.choice(payees).id, currency="USD", amount_minor=generator.randint(1, 9)
        ),
        lifetime=timedelta(hours=1),
        open_quotes_max=OPEN_QUOTES_MAX,
    ).parse_body()
    return UserRequest(payer, "/v1/transfers", {"quote_id": quote["id"]})


def report_throughput(stack: Stack, seconds: int, round_count: int, name_filter: str) -> None:
    """Measure the baseline and each workload `round_count` times, and print the medians."""
    sandbox = Sandbox("this", **describe_stack(stack))
    quotes = Workload(partial(_build_quoted_transfer, create_users("+91812345", USER_COUNT)))
    baseline = PgbenchBaseline(stack)
    baseline_rates: list[float] = []
    rows = []
    for name, workload in sorted(
        (WORKLOADS | {"quotes": quotes}).items(), key=lambda item: item[1].user_count
    ):
        if name_filter.lower() in name:
            prepare_sandbox(sandbox, workload.user_count)
            runs: list[Measurement] = []
            for round_index in range(round_count):
                baseline_rates.append(baseline.measure_tps(seconds))
                runs.append(measure_workload(sandbox, workload, seconds, f"{name} {round_index}"))
            rows.append([name, *format_cells(runs, baseline_rates[-round_count:])])
    if not rows:
        raise click.ClickException(f"No workload's name contains {name_filter!r}.")
    click.echo(f"Baseline (pgbench): {median(baseline_rates):,.0f} transactions a second\n")
    print_table(["Workload", *HEADINGS], rows)
