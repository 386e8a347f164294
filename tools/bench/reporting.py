"""Formats the rounds of a workload as a table row of medians."""

from collections.abc import Sequence
from statistics import median

from tools.bench.measurement import Measurement

SERVICES = ("postgres", "api", "worker", "media", "redis")
HEADINGS = (
    *("Per second", "Ratio", "p50 ms", "p99 ms"),
    *(f"{name} us" for name in SERVICES),
    *("Idle", "Bytes per transfer"),
)


def format_cells(runs: Sequence[Measurement], baseline_rates: Sequence[float]) -> list[str]:
    """Each run is divided by the baseline rate of its own round."""
    ratio = median(
        run.operations_per_second / baseline_rate
        for run, baseline_rate in zip(runs, baseline_rates, strict=True)
    )
    transfer_count = sum(run.transfer_count for run in runs)
    return [
        f"{median(run.operations_per_second for run in runs):,.0f}",
        f"{ratio:.2f}",
        f"{median(run.p50_ms for run in runs):.1f}",
        f"{median(run.p99_ms for run in runs):.1f}",
        *(
            f"{median(run.cpu_microseconds_per_operation[name] for run in runs):,.0f}"
            for name in SERVICES
        ),
        f"{median(run.idle_percent for run in runs):.0f}%",
        f"{sum(run.stored_bytes for run in runs) / transfer_count:,.0f}" if transfer_count else "",
    ]
