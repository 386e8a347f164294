"""Decides what an import changes in the recorded lines.

The expected lines are a function of the set of all imported statements, so they do not depend on
the order of the files. A line that may or may not be a duplicate is recorded as a possible
duplicate, which a person or a later statement resolves.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from typing import NamedTuple

from api_server.funding.rails.bank.entries import (
    DayResolver,
    Entry,
    Export,
    GroupKey,
    References,
    align_batches,
    build_entries,
    group_known_batches,
)
from api_server.funding.rails.bank.entry_counts import GroupCounter
from api_server.funding.rails.bank.overlap import Bounds, Interval, Timeline
from api_server.funding.rails.bank.statements import Line, Statement


class LineState(IntEnum):
    # Booked to a funding or resolved by staff, so it cannot be replaced.
    FINAL = 0
    IN_SUSPENSE = 1
    POSSIBLE_DUPLICATE = 2
    DISMISSED = 3


class RecordedLine(NamedTuple):
    id: int
    state: LineState
    line: Line


class _RecordedEntry(NamedTuple):
    state: LineState
    line_ids: tuple[int, ...]
    entry: Entry


@dataclass
class ImportPlan:
    new_lines: list[Line] = field(default_factory=list)
    possible_duplicates: list[Line] = field(default_factory=list)
    # Possible duplicates that are now certain, and suspense lines that are now redundant.
    confirmed_ids: list[int] = field(default_factory=list)
    superseded_ids: list[int] = field(default_factory=list)
    # The plan is valid only if it was given every statement and line of these days.
    required_days: set[date] = field(default_factory=set)


def plan_import(
    statement: Statement, others: Sequence[Statement], recorded: Sequence[RecordedLine]
) -> ImportPlan:
    """`others` and `recorded` are the account's statements and lines around the same days."""
    if not others and not recorded:
        return ImportPlan(new_lines=list(statement.lines))
    exports = [Export(source, build_entries(source.lines)) for source in (statement, *others)]
    batches = align_batches(exports)
    resolver = DayResolver(exports)
    intervals = [Interval(export, resolver) for export in exports]
    timeline = Timeline(intervals)
    intervals_by_group = defaultdict(list)
    for interval in intervals:
        for key in interval.groups:
            intervals_by_group[key].append(interval)
    # A statement can also link two others of its days, and so change what those two share.
    days = {day for _, day in intervals[0].groups}
    keys = {key for key in intervals_by_group if key[1] in days}
    neighbors = {interval for key in keys for interval in intervals_by_group[key]}
    for pair, comparison in timeline.comparisons.items():
        if neighbors.issuperset(pair):
            keys.update(comparison.common)
    recorded_groups = _group_recorded_lines(recorded, batches, resolver)
    plan = ImportPlan(required_days=resolver.get_days(keys))
    for key in sorted(keys):
        candidates = _select_candidates(key, intervals_by_group[key])
        counts = GroupCounter(key, intervals_by_group[key], timeline).count_entries()
        _plan_group(plan, counts, candidates, recorded_groups[key])
    return plan


def _group_recorded_lines(
    recorded: Sequence[RecordedLine], batches: Sequence[Entry], resolver: DayResolver
) -> dict[GroupKey, list[_RecordedEntry]]:
    rows = {id(row.line): row for row in recorded}
    groups = defaultdict(list)
    for entry in group_known_batches(build_entries(row.line for row in recorded), batches):
        parts = [rows[id(line)] for line in entry.lines]
        state, line_ids = min(part.state for part in parts), tuple(part.id for part in parts)
        groups[resolver.get_key(entry)].append(_RecordedEntry(state, line_ids, entry))
    return groups


def _get_detail_level(entry: Entry) -> tuple[int, bool]:
    return len(entry.lines), any(line.charge_minor for line in entry.lines)


def _select_candidates(key: GroupKey, intervals: list[Interval]) -> dict[References, list[Entry]]:
    """The versions of each entry, the most detailed first, then those of the imported statement."""
    candidates = defaultdict(list)
    for interval in intervals:
        for entry in interval.groups[key]:
            candidates[entry.references].append(entry)
    for entries in candidates.values():
        entries.sort(key=_get_detail_level, reverse=True)
    return candidates


def _plan_group(
    plan: ImportPlan,
    counts: dict[References, Bounds],
    candidates: dict[References, list[Entry]],
    recorded: list[_RecordedEntry],
) -> None:
    """Assign recorded entries to the expected ones, add the missing and supersede the surplus."""
    by_references = defaultdict(list)
    for row in sorted(recorded, key=lambda row: row.state):
        by_references[row.entry.references].append(row)
    missing: list[tuple[bool, Entry]] = []
    surplus: list[_RecordedEntry] = []
    for references, (minimum, maximum) in counts.items():
        rows = by_references.pop(references, [])
        surplus += rows[maximum:]
        kept, versions = [], candidates[references]
        gaps = [index < minimum for index in range(len(rows), maximum)]
        for index, row in enumerate(rows[:maximum]):
            is_certain = index < minimum
            has_better_version = (
                row.state is LineState.IN_SUSPENSE
                and index < len(versions)
                and references
                and _get_detail_level(versions[index]) > _get_detail_level(row.entry)
            )
            if is_certain and (has_better_version or row.state is LineState.DISMISSED):
                gaps.insert(0, True)
                surplus.append(row)
                continue
            kept.append(row.entry)
            if not is_certain and row.state is LineState.IN_SUSPENSE:
                plan.superseded_ids += row.line_ids
                plan.possible_duplicates += row.entry.lines
            if is_certain and row.state is LineState.POSSIBLE_DUPLICATE:
                plan.confirmed_ids += row.line_ids
        if gaps:
            missing += zip(gaps, _order_unrecorded_first(versions, kept), strict=False)
    surplus += (row for rows in by_references.values() for row in rows)
    # A final entry cannot be replaced, so it stands for one that is expected with other references.
    missing.sort(key=lambda item: (not item[0], len(item[1].references)))
    final_count = sum(row.state is LineState.FINAL for row in surplus)
    for is_certain, entry in missing[final_count:]:
        (plan.new_lines if is_certain else plan.possible_duplicates).extend(entry.lines)
    for row in surplus:
        if row.state in (LineState.IN_SUSPENSE, LineState.POSSIBLE_DUPLICATE):
            plan.superseded_ids += row.line_ids


def _order_unrecorded_first(versions: list[Entry], recorded: list[Entry]) -> list[Entry]:
    """Of entries with the same references, prefer those whose id and text are not yet recorded."""
    bank_ids = {entry.lines[0].bank_id for entry in recorded} - {None}
    texts = {entry.lines[0].description for entry in recorded} | {""}
    return sorted(
        versions,
        key=lambda entry: (
            (entry.lines[0].bank_id in bank_ids, entry.lines[0].description in texts)
            if recorded
            else (False, False)
        ),
    )
