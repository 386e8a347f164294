"""Sets of transaction numbers, as sorted lists of disjoint ranges."""

from collections.abc import Iterable

ALL_NUMBERS = range(-(2**63), 2**63)


def group_consecutive_numbers(sorted_numbers: Iterable[int]) -> list[range]:
    bounds: list[list[int]] = []
    for number in sorted_numbers:
        if bounds and bounds[-1][1] == number:
            bounds[-1][1] += 1
        else:
            bounds.append([number, number + 1])
    return [range(start, stop) for start, stop in bounds]


def subtract_ranges(minuend: list[range], subtrahend: list[range]) -> list[range]:
    """Return the numbers that are in `minuend` and not in `subtrahend`."""
    difference = []
    for numbers in minuend:
        start = numbers.start
        for removed in subtrahend:
            if removed.start < numbers.stop:
                difference.append(range(start, removed.start))
                start = max(start, removed.stop)
        difference.append(range(start, numbers.stop))
    return [numbers for numbers in difference if numbers]
