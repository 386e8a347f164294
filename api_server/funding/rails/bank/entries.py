"""Bank entries, and their alignment between exports that date or itemize them differently."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, groupby
from typing import NamedTuple

from api_server.funding.rails.bank.statements import Line, Statement

type References = tuple[str, ...]
# An amount and a booking day. Only entries with the same key can be duplicates.
type GroupKey = tuple[int, date]


class Entry(NamedTuple):
    """One booking on the account: a single line, or a batch of lines."""

    amount_minor: int
    references: References
    lines: tuple[Line, ...]


@dataclass(eq=False)
class Export:
    """A statement as a list of entries."""

    statement: Statement
    entries: list[Entry]


def build_entry(lines: Iterable[Line]) -> Entry:
    parts = tuple(lines)
    if len(parts) == 1:
        return Entry(parts[0].amount_minor, parts[0].quoted, parts)
    references = tuple(sorted({reference for line in parts for reference in line.quoted}))
    return Entry(sum(line.amount_minor for line in parts), references, parts)


def build_entries(lines: Iterable[Line]) -> list[Entry]:
    entries: list[Entry] = []
    for batch_number, group in groupby(lines, lambda line: line.batch_number):
        parts = list(group)
        entries += [build_entry(parts)] if batch_number else (build_entry([line]) for line in parts)
    return entries


class DayResolver:
    """Gives an entry the same day in every export, although one may lack its booking date or its
    value date. Days that may denote the same entry are merged; the earliest represents them."""

    def __init__(self, exports: Sequence[Export]) -> None:
        self._parents: dict[GroupKey, GroupKey] = {}
        days_by_value_date = defaultdict(set)
        lines_by_amount = defaultdict(list)
        for export in exports:
            for entry in export.entries:
                line = entry.lines[0]
                days_by_value_date[entry.amount_minor, line.value_on].add(line.booked_on)
                if line.has_booking_date and line.booked_on == line.value_on:
                    lines_by_amount[entry.amount_minor].append((line, export))
        for (amount_minor, _), days in days_by_value_date.items():
            self._merge_days(amount_minor, days)
        for export in exports:
            self._merge_undated(export, lines_by_amount)

    def get_key(self, entry: Entry) -> GroupKey:
        return self._find_root((entry.amount_minor, entry.lines[0].booked_on))

    def get_days(self, keys: set[GroupKey]) -> set[date]:
        """Every day that one of `keys` represents."""
        merged_days = {key[1] for key in self._parents if self._find_root(key) in keys}
        return merged_days | {day for _, day in keys}

    def _merge_undated(
        self, export: Export, lines_by_amount: dict[int, list[tuple[Line, Export]]]
    ) -> None:
        """A line with only a value date may have been booked on any day of its statement."""
        period = export.statement
        undated_references = defaultdict(set)
        for entry in export.entries:
            if not entry.lines[0].has_booking_date:
                undated_references[entry.amount_minor, entry.lines[0].value_on].add(
                    entry.references
                )
        indexes: dict[int, dict[References, set[date]]] = {}
        for (amount_minor, value_on), references in undated_references.items():
            if amount_minor not in indexes:
                indexes[amount_minor] = defaultdict(set)
                for line, source in lines_by_amount.get(amount_minor, ()):
                    if (
                        source is not export
                        and period.opened_on <= line.booked_on <= period.closed_on
                    ):
                        indexes[amount_minor][line.quoted].add(line.booked_on)
            index = indexes[amount_minor]
            for quoted in references:
                days = index.get(quoted) or index.get((), set())
                if value_on not in days:
                    self._merge_days(amount_minor, days | {value_on})

    def _find_root(self, key: GroupKey) -> GroupKey:
        while key in self._parents:
            key = self._parents[key]
        return key

    def _merge_days(self, amount_minor: int, days: set[date]) -> None:
        root, *others = sorted({self._find_root((amount_minor, day)) for day in days})
        self._parents.update(dict.fromkeys(others, root))


type _LineKey = tuple[int, References, date]


def _get_line_key(line: Line) -> _LineKey:
    return line.amount_minor, line.quoted, line.value_on


def group_known_batches(entries: list[Entry], batches: Sequence[Entry]) -> list[Entry]:
    """Combine single lines into a batch wherever they are all the lines of one of `batches`."""
    if not batches:
        return entries
    indexes = defaultdict(list)
    for index, entry in enumerate(entries):
        if len(entry.lines) == 1:
            indexes[_get_line_key(entry.lines[0])].append(index)
    grouped = dict(enumerate(entries))
    for batch in batches:
        required = Counter(map(_get_line_key, batch.lines))
        while all(len(indexes[key]) >= count for key, count in required.items()):
            parts = sorted(indexes[key].pop() for key in required.elements())
            grouped[parts[0]] = build_entry([grouped.pop(index).lines[0] for index in parts])
    return [grouped[index] for index in sorted(grouped)]


def list_batches(exports: Sequence[Export]) -> list[Entry]:
    """The distinct batches of `exports`, in an order that does not depend on theirs."""
    batches = {
        tuple(sorted(map(_get_line_key, entry.lines))): entry
        for export in exports
        for entry in export.entries
        if len(entry.lines) > 1
    }
    return [batches[key] for key in sorted(batches)]


def align_batches(exports: Sequence[Export]) -> list[Entry]:
    """Make a batch one entry in every export, whether it has one line, details or separate lines.

    Returns the batches. Grouping changes how lines are compared, never which lines are booked.
    """
    batches = list_batches(exports)
    same_days = defaultdict(list)
    for export in exports:
        export.entries = group_known_batches(export.entries, batches)
        by_day = defaultdict(list)
        for entry in export.entries:
            by_day[entry.lines[0].booked_on].append(entry)
        days = sorted(by_day)
        totals = (sum(entry.amount_minor for entry in by_day[day]) for day in days)
        balances = list(accumulate(totals, initial=export.statement.opening_minor))
        for index, day in enumerate(days):
            same_days[day, balances[index], balances[index + 1]].append(by_day[day])
    inferred = [
        batch
        for versions in same_days.values()
        for itemized in versions
        for summarized in versions
        if len(itemized) > len(summarized)
        for batch in _infer_batches(itemized, summarized)
    ]
    for export in exports:
        export.entries = group_known_batches(export.entries, inferred)
    return batches + inferred


def _infer_batches(itemized: list[Entry], summarized: list[Entry]) -> list[Entry]:
    """Both lists cover one day between the same balances, so what only `itemized` has adds up to
    what only `summarized` has. Returns the consecutive lines that add up to each such total."""
    unmatched = Counter((entry.amount_minor, entry.references) for entry in summarized)
    remainder: list[Line] = []
    for entry in itemized:
        if unmatched[key := (entry.amount_minor, entry.references)]:
            unmatched[key] -= 1
        else:
            remainder += entry.lines
    totals = Counter(amount_minor for amount_minor, _ in unmatched.elements())
    batches, start, total_minor = [], 0, 0
    for end, line in enumerate(remainder, 1):
        total_minor += line.amount_minor
        if totals[total_minor]:
            totals[total_minor] -= 1
            signs = {part.amount_minor > 0 for part in remainder[start:end]}
            if end - start > 1 and len(signs) == 1:
                batches.append(build_entry(remainder[start:end]))
            start, total_minor = end, 0
    return batches
