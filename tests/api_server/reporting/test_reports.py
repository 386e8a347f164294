import itertools
import uuid
from dataclasses import dataclass

import pytest

from api_server.reporting.reports import ReportCache


@dataclass
class RunLine:
    run_number: int


@pytest.fixture
def cache(harness):
    """A report whose only line counts its runs. It has been stored once."""
    run_numbers = itertools.count(1)
    cache = ReportCache(uuid.uuid4().hex, RunLine, lambda: [RunLine(next(run_numbers))])
    cache.refresh_report()
    return cache


@pytest.mark.parametrize(("duration_seconds", "expected"), [(0, RunLine(2)), (5, RunLine(1))])
def test_recent_report_is_recomputed_only_if_fast(harness, cache, duration_seconds, expected):
    harness.run_sql("UPDATE reports SET seconds = %s WHERE name = %s", duration_seconds, cache.name)
    assert cache.get_recent_report().lines == [expected]


def test_stored_line_with_an_extra_key_is_loaded(harness, cache):
    body = '[{"run_number": 7, "extra": 1}]'
    harness.run_sql("UPDATE reports SET body = %s WHERE name = %s", body, cache.name)
    assert cache.get_stored_report().lines == [RunLine(7)]


def test_refresh_during_a_refresh_is_skipped(harness):
    nested_results = []

    def list_items():
        nested_results.append(cache.refresh_report())
        return [RunLine(1)]

    cache = ReportCache(uuid.uuid4().hex, RunLine, list_items)
    assert (cache.refresh_report().lines, nested_results) == ([RunLine(1)], [None])
