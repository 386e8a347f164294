"""Finds the overlap of two statements from the order of their entries and their running balances.

A bank may list a day's entries in any order, so a short match proves nothing. But if a long run of
distinct entries is the same in both statements, in order, and begins at the same balance in both,
then that run is their overlap.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, permutations, product
from typing import NamedTuple

from api_server.funding.rails.bank.entries import GroupKey, References

# Entries that differ in amount, day or references.
MIN_DISTINCT_ENTRIES = 16
# Bounds the search. A statement that has one running balance more often than this is not aligned.
MAX_START_INDEXES = 100

type EntryKey = tuple[GroupKey, References]
type SharedEntries = dict[GroupKey, Counter[References]]


class EntrySequence(NamedTuple):
    opening_minor: int
    # In the order of the file, which may be oldest or newest first.
    entries: list[EntryKey]


def find_shared_entries(first: EntrySequence, second: EntrySequence) -> SharedEntries | None:
    """Return the entries that the statements share, or None if their order does not prove it."""
    if min(len(first.entries), len(second.entries)) < MIN_DISTINCT_ENTRIES:
        return None
    shared: Counter[EntryKey] | None = None
    for run in _find_runs(first, second):
        if run is None:
            return None
        counts = Counter(run)
        if shared is not None and counts != shared:
            return None
        shared = counts
    if shared is None or len(shared) < MIN_DISTINCT_ENTRIES:
        return None
    groups: SharedEntries = defaultdict(Counter)
    for (key, references), count in shared.items():
        groups[key][references] = count
    return groups


def _find_runs(first: EntrySequence, second: EntrySequence) -> Iterator[list[EntryKey] | None]:
    """Yield each run that begins one statement inside the other; None past MAX_START_INDEXES."""
    for (earlier, later), step in product(permutations((first, second)), (1, -1)):
        entries = earlier.entries[::step]
        amounts = (amount_minor for (amount_minor, _), _ in entries[:-1])
        start_indexes = [
            index
            for index, balance_minor in enumerate(
                accumulate(amounts, initial=earlier.opening_minor)
            )
            if balance_minor == later.opening_minor
        ]
        if len(start_indexes) > MAX_START_INDEXES:
            yield None
        for index, later_step in product(start_indexes, (1, -1)):
            run = entries[index : index + len(later.entries)]
            if run == later.entries[::later_step][: len(run)]:
                yield run
