"""Lays out a bar chart, which the template draws as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

GRID_STEPS_MAX = 5


@dataclass(frozen=True, slots=True)
class Chart:
    """`heights` are from 0 to 1. `grid` has the value of each grid line, in ascending order."""

    heights: list[float]
    grid: list[int]


def build_chart(values: Sequence[int], unit: int) -> Chart:
    """The grid step is the smallest `unit` * (1, 2 or 5) * 10^n that covers `values`."""
    max_value = max(values, default=0)
    steps = (unit * factor * 10**power for power in range(40) for factor in (1, 2, 5))
    step = next(step for step in steps if step * GRID_STEPS_MAX >= max_value)
    grid = list(range(0, max(max_value, 1) + step, step))
    return Chart([value / grid[-1] for value in values], grid)
