"""Runs one workload on one sandbox, and verifies its outcome."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from tools.bench.checkouts import Sandbox
from tools.bench.load import LoadRequest, LoadResult, run_load, write_requests
from tools.bench.population import get_access_token, grow_population
from tools.bench.workloads import WORKLOADS, Workload

# wrk cycles through the requests, and a repeated one would hit caches or reuse a quote.
OPERATIONS_PER_SECOND_MAX = 6000
WARM_UP_SECONDS = 2
OUTBOX_DRAIN_SECONDS = 2
TRANSACTION_COUNT_QUERY = "SELECT count(*) FROM transactions"
LIVE_BACKLOG_QUERY = "SELECT count(*) FROM outbox WHERE channel = 'live'"
# The outbox is a queue, whose rows are deleted on delivery.
STORED_BYTES_QUERY = """
    SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE relname <> 'outbox'
"""


class Measurement(NamedTuple):
    """An operation is a transfer, or a request that makes none."""

    operations_per_second: float
    p50_ms: float
    p99_ms: float
    cpu_microseconds_per_operation: dict[str, float]
    idle_percent: float
    transfer_count: int
    stored_bytes: int


def prepare_sandbox(sandbox: Sandbox, user_count: int) -> None:
    """Seed `user_count` users, post transfers and refresh the statistics, as in a live system."""
    if grow_population(sandbox, user_count):
        with sandbox.connect_as_owner() as connection:
            connection.execute("ANALYZE users, cards, sessions")
            _run_wrk(sandbox, WORKLOADS["spread"], WARM_UP_SECONDS, "warm-up")
            connection.execute("VACUUM ANALYZE")
            connection.execute("CHECKPOINT")


def measure_workload(sandbox: Sandbox, workload: Workload, seconds: int, seed: str) -> Measurement:
    """Fails on an error response, a lost commit or outbox lag. `seed` determines the requests."""
    sandbox.configure_postgres(
        commit_delay=str(workload.commit_delay_microseconds), commit_siblings="0"
    )
    count_before = sandbox.fetch_integer(TRANSACTION_COUNT_QUERY)
    bytes_before = sandbox.fetch_integer(STORED_BYTES_QUERY)
    result, cpu_seconds, idle_percent = _run_wrk(sandbox, workload, seconds, seed)
    sandbox.configure_postgres(commit_delay="0")
    if not result.response_count:
        raise click.ClickException(f"{sandbox.name}: no response in {seconds} s. Raise --seconds.")
    if result.error_count:
        raise click.ClickException(
            f"{sandbox.name}: {result.error_count} of {result.response_count} requests failed."
        )
    _wait_for_live_events(sandbox)
    transfer_count = sandbox.fetch_integer(TRANSACTION_COUNT_QUERY) - count_before
    if transfer_count < result.response_count * workload.transfers_per_request:
        raise click.ClickException(f"{sandbox.name}: an acknowledged transfer was not committed.")
    operation_count = result.response_count * max(workload.transfers_per_request, 1)
    return Measurement(
        operation_count / result.seconds,
        result.p50_ms,
        result.p99_ms,
        {name: used * 1e6 / operation_count for name, used in cpu_seconds.items()},
        idle_percent,
        transfer_count,
        sandbox.fetch_integer(STORED_BYTES_QUERY) - bytes_before,
    )


def _run_wrk(
    sandbox: Sandbox, workload: Workload, seconds: int, seed: str
) -> tuple[LoadResult, dict[str, float], float]:
    """Return wrk's result, each service's CPU seconds, and the machine's idle percentage."""
    requests_path = Path(sandbox.data_directory, "requests")
    write_requests(requests_path, _build_requests(sandbox, workload, seconds, seed))
    cpu_before = sandbox.read_cpu_seconds()
    with ThreadPoolExecutor() as pool:
        load = pool.submit(
            run_load, sandbox.api_url, requests_path, workload.connection_count, seconds
        )
        # Sample the second half of the load, because wrk first reads its requests.
        time.sleep(seconds / 2)
        idle_percent = psutil.cpu_times_percent(seconds / 2).idle
    cpu_seconds = {
        name: used - cpu_before[name] for name, used in sandbox.read_cpu_seconds().items()
    }
    return load.result(), cpu_seconds, idle_percent


def _build_requests(
    sandbox: Sandbox, workload: Workload, seconds: int, seed: str
) -> Iterator[LoadRequest]:
    generator = random.Random(seed)
    operations_per_second = OPERATIONS_PER_SECOND_MAX * (3 if workload.is_batch else 1)
    for _ in range(operations_per_second * seconds // max(workload.transfers_per_request, 1)):
        user_index, path, body = workload.build_request(generator, workload.user_count)
        yield LoadRequest(get_access_token(sandbox.context, user_index), path, body)


def _wait_for_live_events(sandbox: Sandbox) -> None:
    deadline = time.monotonic() + OUTBOX_DRAIN_SECONDS
    while backlog_count := sandbox.fetch_integer(LIVE_BACKLOG_QUERY):
        if time.monotonic() > deadline:
            raise click.ClickException(
                f"{sandbox.name}: {backlog_count} live events are still in the outbox "
                f"{OUTBOX_DRAIN_SECONDS} s after the load."
            )
        time.sleep(0.1)
