"""Same-day statements without bank ids, whose overlap only the order of their lines can settle."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from api_server.funding.rails.bank.line_order import MIN_DISTINCT_ENTRIES
from tests.api_server.funding.rails.bank.test_deduplication import (
    SEEDED,
    build_line,
    count_lines,
    import_statements,
    shuffle_statements,
    slice_history,
)


def build_history(line_count, amounts=(10,), seed=0):
    """Every tenth line has no reference, and the others reuse theirs at random."""
    random = Random(seed)
    return [
        build_line(random.choice(amounts), [f"R{random.randrange(line_count)}"] * bool(index % 10))
        for index in range(line_count)
    ]


@pytest.mark.parametrize("amounts", [(10,), (10, 20, 30), (10, 20, -10, -20, 7)])
@pytest.mark.parametrize("steps", [(1, 1), (1, -1), (-1, -1)])
def test_long_ordered_overlap_books_each_line_once_without_review(amounts, steps):
    history = build_history(300, amounts)
    statements = [slice_history(history, 0, 190), slice_history(history, 105, 300)]
    for statement, step in zip(statements, steps, strict=True):
        statement.lines = statement.lines[::step]
    assert import_statements(*statements) == (count_lines(history), {})


def test_shuffled_overlap_goes_to_review():
    history = build_history(300)
    statements = [slice_history(history, 0, 190), slice_history(history, 105, 300)]
    _, possible_duplicates = import_statements(*shuffle_statements(statements, Random(0)))
    assert possible_duplicates


def test_overlap_below_the_minimum_length_goes_to_review():
    history = build_history(300)
    statements = (
        slice_history(history, 0, 100 + MIN_DISTINCT_ENTRIES - 1),
        slice_history(history, 100, 300),
    )
    assert import_statements(*statements)[1]


def test_repeated_zero_sum_run_in_consecutive_statements_is_not_dropped():
    run = [build_line(sign * 10, [f"R{index}"]) for index in range(20) for sign in (1, -1)]
    history = [build_line(7), *run, *run, build_line(9)]
    booked, possible_duplicates = import_statements(
        slice_history(history, 0, 41), slice_history(history, 41, 82)
    )
    assert booked <= count_lines(history) <= booked + possible_duplicates


@settings(SEEDED, max_examples=100)
@given(
    st.integers(0, 10**6),
    st.sampled_from([(10,), (10, 20), (10, 20, -10)]),
    st.lists(st.tuples(st.integers(0, 60), st.integers(20, 80)), min_size=2, max_size=4),
)
def test_ordered_statements_never_book_a_line_twice(seed, amounts, spans):
    history = build_history(100, amounts, seed)
    statements = [slice_history(history, start, start + length) for start, length in spans]
    assert import_statements(*statements)[0] <= count_lines(history)


@settings(SEEDED, max_examples=100)
@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(70, 100), st.integers(30, 40))
def test_three_ordered_statements_of_credits_book_each_line_once(seed, first, second, overlap):
    history = build_history(150, (10, 20), seed)
    spans = (0, first + overlap), (first, second + overlap), (second, 150)
    statements = [slice_history(history, *span) for span in spans]
    assert import_statements(*statements) == (count_lines(history), {})


def test_unreferenced_line_beside_possible_duplicates_is_booked_or_sent_to_review():
    history = build_history(100, (10, 20))
    statements = [slice_history(history, *span) for span in ((0, 21), (20, 56), (55, 100))]
    booked, possible_duplicates = import_statements(*statements)
    assert booked <= count_lines(history) <= booked + possible_duplicates


@settings(SEEDED, max_examples=100)
@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(50, 100), st.integers(1, 40))
def test_three_ordered_statements_with_any_overlap_book_or_review_each_line(
    seed, first, second, overlap
):
    history = build_history(150, (10, 20), seed)
    spans = (0, first + overlap), (first, second + overlap), (second, 150)
    statements = [slice_history(history, *span) for span in spans]
    booked, possible_duplicates = import_statements(*statements)
    assert booked <= count_lines(history) <= booked + possible_duplicates
