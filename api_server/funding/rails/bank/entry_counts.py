"""How often each entry occurred on the account, according to all the statements that list it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations

from api_server.funding.rails.bank.entries import GroupKey, References
from api_server.funding.rails.bank.overlap import Bounds, Interval, Timeline

# Up to this many overlapping statements, every subset is tried. Past it the choice is greedy.
MAX_EXHAUSTIVE_STATEMENTS = 8

type _Pair = tuple[int, int]


class GroupCounter:
    """Counts the entries of one group. `minimum` occurred for certain; up to `maximum` may have."""

    def __init__(self, key: GroupKey, intervals: Sequence[Interval], timeline: Timeline) -> None:
        self._key, self._intervals, self._timeline = key, intervals, timeline
        self._counts = [interval.references[key] for interval in intervals]
        self._bank_ids = [interval.count_bank_ids(key) for interval in intervals]
        self._overlaps: dict[_Pair, Bounds] = {}
        self._exact_overlaps: dict[_Pair, Counter[References]] = {}
        indexes = {interval: index for index, interval in enumerate(intervals)}
        for first, second in timeline.pairs_by_group.get(key, ()):
            self._add_pair((indexes[first], indexes[second]))

    def count_entries(self) -> dict[References, Bounds]:
        by_references: dict[References, dict[int, int]] = defaultdict(dict)
        for index, counts in enumerate(self._counts):
            for references, count in counts.items():
                by_references[references][index] = count
        bounds = {
            references: self._bound_count(counts, self._get_overlaps(references, counts))
            for references, counts in by_references.items()
        }
        # An entry without references, or with a subset of another's, may be that other entry.
        partial = {
            subset
            for references in bounds
            if len(references) > 1
            for subset in (references[:0], *((reference,) for reference in references))
        } | {()}
        totals = {index: counts.total() for index, counts in enumerate(self._counts)}
        minimum, maximum = self._bound_count(totals, self._overlaps)
        for references in sorted(bounds, key=lambda key: (key in partial, -len(key), key)):
            if references in partial:
                bounds[references] = Bounds(
                    certain := max(min(bounds[references].minimum, minimum), 0),
                    max(min(bounds[references].maximum, maximum), certain),
                )
            minimum -= bounds[references].minimum
            maximum -= bounds[references].minimum
        return bounds

    def _add_pair(self, pair: _Pair) -> None:
        """Bank ids, or else the order of entries, decide between the overlaps that the balances
        allow. Ids that conflict with the balances widen the bounds."""
        first, second = (self._intervals[index] for index in pair)
        first_ids, second_ids = self._bank_ids[pair[0]], self._bank_ids[pair[1]]
        is_reconstructed = first.statement.is_reconstructed and second.statement.is_reconstructed
        if not (first_ids and second_ids) or is_reconstructed:
            bounds = self._timeline.get_overlap(first, second)[self._key]
            if bounds.maximum and (shared := self._timeline.get_shared_entries(first, second)):
                count = shared[self._key].total()
                if bounds.minimum <= count <= bounds.maximum:
                    bounds, self._exact_overlaps[pair] = Bounds(count, count), shared[self._key]
        else:
            ids = [
                Counter(bank_id for bank_id, _ in side.elements())
                for side in (first_ids, second_ids)
            ]
            count = (ids[0] & ids[1]).total()
            if not count and not self._timeline.comparisons[first, second].overlaps:
                return
            bounds = self._timeline.get_overlap(first, second)[self._key]
            if bounds.minimum <= count <= bounds.maximum:
                bounds = Bounds(count, count)
                shared_ids = (first_ids & second_ids).elements()
                self._exact_overlaps[pair] = Counter(references for _, references in shared_ids)
            else:
                bounds = Bounds(min(bounds.minimum, count), max(bounds.maximum, count))
        if bounds.maximum:
            self._overlaps[pair] = bounds

    def _get_overlaps(self, references: References, counts: dict[int, int]) -> dict[_Pair, Bounds]:
        overlaps = {}
        for pair in combinations(counts, 2):
            if pair in self._exact_overlaps:
                overlaps[pair] = Bounds(*[self._exact_overlaps[pair][references]] * 2)
            elif bounds := self._overlaps.get(pair):
                first, second = (self._intervals[index] for index in pair)
                common = min(counts[index] for index in pair)
                others = self._timeline.comparisons[first, second].common[self._key] - common
                overlaps[pair] = Bounds(
                    max(bounds.minimum - others, 0), min(bounds.maximum, common)
                )
        return overlaps

    def _bound_count(self, counts: dict[int, int], overlaps: dict[_Pair, Bounds]) -> Bounds:
        if len(counts) == 1:
            return Bounds(*[sum(counts.values())] * 2)
        minimum = _count_union(counts, {pair: bounds.maximum for pair, bounds in overlaps.items()})
        maximum = _count_union(counts, {pair: bounds.minimum for pair, bounds in overlaps.items()})
        # A statement that opens before the day and closes after it lists all of the day's entries.
        complete = [count for index, count in counts.items() if self._spans_day(index)]
        return Bounds(minimum, minimum if minimum in complete else max(minimum, maximum))

    def _spans_day(self, index: int) -> bool:
        statement = self._intervals[index].statement
        return statement.opened_on < self._key[1] < statement.closed_on


def _count_union(counts: dict[int, int], overlaps: dict[_Pair, int]) -> int:
    """The best Bonferroni bound on the size of a union: for any subset of the statements, the sum
    of their counts less their pairwise overlaps. It is exact for a minimal cover of intervals."""
    components = {index: [index] for index in counts}
    for (first, second), overlap in overlaps.items():
        if (
            overlap
            and {first, second} <= counts.keys()
            and components[first] is not components[second]
        ):
            merged = sorted(components[first] + components[second])
            components.update(dict.fromkeys(merged, merged))
    return sum(
        _count_component(
            tuple(counts[member] for member in members),
            tuple(overlaps.get(pair, 0) for pair in combinations(members, 2)),
        )
        for index, members in components.items()
        if index == members[0]
    )


@lru_cache(maxsize=4096)
def _count_component(counts: tuple[int, ...], pair_overlaps: tuple[int, ...]) -> int:
    indexes = range(len(counts))
    overlaps = dict(zip(combinations(indexes, 2), pair_overlaps, strict=True))

    def count_subset(subset: Iterable[int]) -> int:
        members = sorted(subset)
        shared = sum(overlaps[pair] for pair in combinations(members, 2))
        return sum(counts[index] for index in members) - shared

    if len(counts) <= MAX_EXHAUSTIVE_STATEMENTS:
        return max(
            count_subset(subset) for size in indexes for subset in combinations(indexes, size + 1)
        )
    chosen: list[int] = []
    for index in sorted(indexes, key=lambda index: -counts[index]):
        if counts[index] > sum(overlaps[min(index, other), max(index, other)] for other in chosen):
            chosen.append(index)
    return count_subset(chosen)
