"""Bounds how many entries two statements share.

Neither format gives an entry an id that survives every export, and two payments can be identical.
But statements are intervals of one account's history, so the entries that two of them share must
add up to the difference between their balances.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from api_server.funding.rails.bank.entries import DayResolver, Entry, Export, GroupKey, References
from api_server.funding.rails.bank.line_order import (
    EntrySequence,
    SharedEntries,
    find_shared_entries,
)
from api_server.funding.rails.bank.statements import Statement

# Bounds each subset-sum search. Past it, every subset is assumed to be possible.
MAX_SEARCH_STEPS = 200_000


class Bounds(NamedTuple):
    minimum: int
    maximum: int


type Overlap = dict[GroupKey, Bounds]


def get_booking_days(statement: Statement) -> tuple[date, date]:
    """The first and last booking dates. Without any, the pair that constrains its order least."""
    days = {line.booked_on for line in statement.lines if line.has_booking_date}
    return min(days, default=statement.closed_on), max(days, default=statement.opened_on)


class Interval:
    """An export, indexed for comparison."""

    def __init__(self, export: Export, resolver: DayResolver) -> None:
        self.statement = statement = export.statement
        self.entry_count = len(export.entries)
        self.groups: dict[GroupKey, list[Entry]] = defaultdict(list)
        self.sequence = EntrySequence(statement.opening_minor, [])
        for entry in export.entries:
            self.groups[key := resolver.get_key(entry)].append(entry)
            self.sequence.entries.append((key, entry.references))
        self.references = {
            key: Counter(entry.references for entry in entries)
            for key, entries in self.groups.items()
        }
        self.first_day, self.last_day = get_booking_days(statement)

    def is_followed_by(self, other: Interval) -> bool:
        return (
            self.statement.closing_minor == other.statement.opening_minor
            and self.last_day <= other.first_day
        )

    def count_bank_ids(self, key: GroupKey) -> Counter[tuple[str, References]] | None:
        """None unless every entry of the group has an id."""
        ids = Counter(
            (entry.lines[0].bank_id or "", entry.references) for entry in self.groups[key]
        )
        return ids if all(bank_id for bank_id, _ in ids) else None


class Comparison(NamedTuple):
    # How many entries of each group look alike in both statements.
    common: Counter[GroupKey]
    # One overlap for each way in which the statements can intersect.
    overlaps: list[Overlap]
    # The earlier statement of a partial overlap, and the inner one of a containment.
    earlier: list[Interval]
    contained: list[Interval]


def compare_intervals(first: Interval, second: Interval) -> Comparison:
    common = +Counter(
        {
            key: _count_common(first.references[key], second.references[key])
            for key in first.references.keys() & second.references.keys()
        }
    )
    comparison = Comparison(common, [], [], [])
    everything = {key: Bounds(count, count) for key, count in common.items()}
    for left, right in ((first, second), (second, first)):
        if common.total() == right.entry_count and _can_contain(left, right, common):
            comparison.overlaps.append(everything)
            comparison.contained.append(right)
        target_minor = left.statement.closing_minor - right.statement.opening_minor
        if target_minor == sum(amount * count for (amount, _), count in common.items()):
            overlap: Overlap | None = everything
        else:
            # Otherwise a common entry lies on both sides of the overlap, so that spans one day.
            overlap = (
                _bound_subsets(common, target_minor) if left.last_day <= right.first_day else None
            )
        if overlap and any(bounds.maximum for bounds in overlap.values()):
            comparison.overlaps.append(overlap)
            comparison.earlier.append(left)
    if _get_extent(first) == _get_extent(second):
        comparison.overlaps.append(everything)
    return comparison


def _get_extent(interval: Interval) -> tuple[int, int, date, date]:
    statement = interval.statement
    return statement.opening_minor, statement.closing_minor, interval.first_day, interval.last_day


def _count_common(first: Counter[References], second: Counter[References]) -> int:
    """An upper bound on the entries that can be paired by compatible references."""
    exact = first & second
    first, second = first - exact, second - exact
    return exact.total() + min(
        _count_compatible(first, second),
        _count_compatible(second, first),
    )


def _count_compatible(entries: Counter[References], others: Counter[References]) -> int:
    quoted = {reference for references in others for reference in references}
    matched = sum(n for key, n in entries.items() if not key or not quoted.isdisjoint(key))
    return min(matched + others[()], entries.total())


def _can_contain(outer: Interval, inner: Interval, common: Counter[GroupKey]) -> bool:
    """Whether some of `outer`'s other entries lead from its opening balance to `inner`'s."""
    others = Counter({key: len(entries) for key, entries in outer.groups.items()}) - common
    offset_minor = inner.statement.opening_minor - outer.statement.opening_minor
    if offset_minor == 0 or inner.statement.closing_minor == outer.statement.closing_minor:
        return True
    return _bound_subsets(others, offset_minor) is not None


def _bound_subsets(counts: Counter[GroupKey], target_minor: int) -> Overlap | None:
    """The fewest and most of each group in any subset that sums to `target_minor`, or None."""
    groups = sorted(counts.items(), key=lambda item: (-abs(item[0][0]), item[0]))
    totals = [amount * count for (amount, _), count in reversed(groups)]
    lowest = list(accumulate((min(total, 0) for total in totals), initial=0))[::-1]
    highest = list(accumulate((max(total, 0) for total in totals), initial=0))[::-1]
    remainders, step_count = [{target_minor}], 0
    for index, ((amount, _), count) in enumerate(groups, 1):
        step_count += len(remainders[-1]) * (count + 1)
        if step_count > MAX_SEARCH_STEPS:
            return {key: Bounds(0, count) for key, count in groups}
        reachable = (
            value - amount * used_count
            for value in remainders[-1]
            for used_count in range(count + 1)
        )
        remainders.append(
            {value for value in reachable if lowest[index] <= value <= highest[index]}
        )
    if 0 not in remainders.pop():
        return None
    overlap, solvable = {}, {0}
    for key, count in reversed(groups):
        previous = remainders.pop()
        steps = [
            (value + key[0] * used_count, used_count)
            for value in solvable
            for used_count in range(count + 1)
        ]
        choices = {used_count for remainder, used_count in steps if remainder in previous}
        solvable = {remainder for remainder, _ in steps} & previous
        overlap[key] = Bounds(min(choices), max(choices))
    return overlap


class Timeline:
    """The statements of one account around the same days, and what each pair of them shares."""

    def __init__(self, intervals: Sequence[Interval]) -> None:
        self._by_opening = defaultdict(list)
        for interval in intervals:
            self._by_opening[interval.statement.opening_minor].append(interval)
        self.comparisons = {pair: compare_intervals(*pair) for pair in _find_pairs(intervals)}
        self._overlapping_successors = defaultdict(list)
        self.pairs_by_group: dict[GroupKey, list[tuple[Interval, Interval]]] = defaultdict(list)
        for pair, comparison in self.comparisons.items():
            for key in comparison.common:
                self.pairs_by_group[key].append(pair)
            for interval, other in (pair, pair[::-1]):
                if interval in comparison.earlier:
                    self._overlapping_successors[interval].append(other)
        self._reachable: dict[tuple[Interval, bool], set[Interval]] = {}
        self._overlaps: dict[tuple[Interval, Interval], Overlap] = {}
        self._shared: dict[tuple[Interval, Interval], SharedEntries | None] = {}

    def get_overlap(self, first: Interval, second: Interval) -> Overlap:
        """For a pair in `comparisons`: the bounds by balances alone."""
        if (first, second) not in self._overlaps:
            self._overlaps[first, second] = self._bound_overlap(first, second)
        return self._overlaps[first, second]

    def get_shared_entries(self, first: Interval, second: Interval) -> SharedEntries | None:
        """The overlap that the order of their entries proves, unless one may follow the other."""
        if (first, second) not in self._shared:
            shared = find_shared_entries(first.sequence, second.sequence)
            if shared and self.are_consecutive(first, second, via_overlaps=False):
                shared = None
            self._shared[first, second] = shared
        return self._shared[first, second]

    def are_consecutive(self, first: Interval, second: Interval, *, via_overlaps: bool) -> bool:
        """Whether one can follow the other, directly or through statements between them."""
        return any(
            later in self._find_successors(earlier, via_overlaps)
            for earlier, later in ((first, second), (second, first))
        )

    def _bound_overlap(self, first: Interval, second: Interval) -> Overlap:
        common, overlaps, _, contained = self.comparisons[first, second]
        if first.statement.is_reconstructed and second.statement.is_reconstructed:
            return dict.fromkeys(common, Bounds(0, 0))
        if not overlaps:
            # Without a chain of statements between them, the balances may be wrong.
            is_disjoint = self.are_consecutive(first, second, via_overlaps=True)
            return {key: Bounds(0, 0 if is_disjoint else count) for key, count in common.items()}
        can_be_disjoint = self.are_consecutive(first, second, via_overlaps=False)
        if can_be_disjoint and len(contained) == 2:
            can_be_disjoint = _can_be_separate_statements(first, second)
        return {
            key: Bounds(
                0 if can_be_disjoint else min(overlap[key].minimum for overlap in overlaps),
                max(overlap[key].maximum for overlap in overlaps),
            )
            for key in common
        }

    def _find_successors(self, start: Interval, via_overlaps: bool) -> set[Interval]:
        if (start, via_overlaps) in self._reachable:
            return self._reachable[start, via_overlaps]
        successors: set[Interval] = set()
        pending, visited_ends = [start], set()
        while pending:
            interval = pending.pop()
            following = set(self._overlapping_successors[interval] if via_overlaps else ())
            if (end := (interval.statement.closing_minor, interval.last_day)) not in visited_ends:
                visited_ends.add(end)
                following.update(filter(interval.is_followed_by, self._by_opening[end[0]]))
            pending += following - successors
            successors |= following
        self._reachable[start, via_overlaps] = successors
        return successors


def _can_be_separate_statements(first: Interval, second: Interval) -> bool:
    """For equal contents: whether they may be two statements, and not two exports of one."""
    left, right = first.statement, second.statement
    if (left.opening_minor, left.closing_minor) != (right.opening_minor, right.closing_minor):
        return True
    ids = [{line.bank_id for line in statement.lines} for statement in (left, right)]
    has_other_ids = None not in ids[0] | ids[1] and ids[0] != ids[1]
    return has_other_ids or (left.format == right.format and left.identifier != right.identifier)


def _find_pairs(intervals: Sequence[Interval]) -> list[tuple[Interval, Interval]]:
    """The pairs that have entries with the same group and compatible references."""
    by_group: dict[GroupKey, set[int]] = defaultdict(set)
    by_reference: dict[tuple[GroupKey, str], set[int]] = defaultdict(set)
    for index, interval in enumerate(intervals):
        for key, counts in interval.references.items():
            by_group[key].add(index)
            for references in counts:
                for reference in references or ("",):
                    by_reference[key, reference].add(index)
    pairs = {
        (min(index, other), max(index, other))
        for (key, reference), indexes in by_reference.items()
        for index in indexes
        for other in (indexes if reference else by_group[key])
        if other != index
    }
    return [(intervals[first], intervals[second]) for first, second in sorted(pairs)]
