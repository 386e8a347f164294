"""The transfer rate of a new database without statistics, relative to its steady rate."""

import click

from payzer.cli.terminal import print_table
from tools.bench.checkouts import Checkout, start_sandbox
from tools.bench.measurement import measure_workload
from tools.bench.population import grow_population
from tools.bench.workloads import USER_COUNT, WORKLOADS

WINDOW_SECONDS = 6
STEADY_SECONDS = 12
# Includes the seconds with no transfer.
TRANSFERS_PER_SECOND_QUERY = """
    WITH counts AS (
        SELECT floor(extract(epoch FROM created_at - started_at))::integer AS second, count(*)
        FROM transactions,
            (SELECT min(created_at) AS started_at FROM transactions WHERE type = 'transfer') start
        WHERE type = 'transfer' GROUP BY 1
    )
    SELECT coalesce(count, 0) FROM generate_series(0, %s - 1) second
    LEFT JOIN counts USING (second) ORDER BY second
"""


def report_cold_start(checkout: Checkout, seconds: int) -> None:
    """Run the spread load for `seconds` with autovacuum off, then again after an ANALYZE."""
    with start_sandbox(checkout) as sandbox, sandbox.connect_as_owner() as connection:
        sandbox.configure_postgres(autovacuum="off")
        grow_population(sandbox, USER_COUNT)
        measure_workload(sandbox, WORKLOADS["spread"], seconds, "cold")
        counts = [count for (count,) in connection.execute(TRANSFERS_PER_SECOND_QUERY, [seconds])]
        connection.execute("VACUUM ANALYZE")
        steady = measure_workload(sandbox, WORKLOADS["spread"], STEADY_SECONDS, "steady")
    steady_rate = steady.operations_per_second
    rates = [
        sum(counts[start : start + WINDOW_SECONDS]) / WINDOW_SECONDS
        for start in range(seconds - WINDOW_SECONDS + 1)
    ]
    slowest_start = rates.index(min(rates))
    print_table(
        ["From second", "Per second", "x steady"],
        (
            [start, f"{rates[start]:,.0f}", f"{rates[start] / steady_rate:.2f}"]
            for start in range(0, len(rates), WINDOW_SECONDS)
        ),
    )
    click.echo(f"\nSteady, after VACUUM ANALYZE: {steady_rate:,.0f} a second")
    click.echo(
        f"Slowest {WINDOW_SECONDS} seconds, from second {slowest_start}: "
        f"{min(rates):,.0f} a second, {min(rates) / steady_rate:.2f} of the steady rate"
    )
