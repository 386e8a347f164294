from hypothesis import given
from hypothesis import strategies as st

from api_server.ledger.chain.ranges import group_consecutive_numbers, subtract_ranges

number_sets = st.sets(st.integers(0, 30))


def build_ranges(numbers):
    return group_consecutive_numbers(sorted(numbers))


def test_consecutive_numbers_form_one_range():
    assert group_consecutive_numbers([1, 2, 3, 5]) == [range(1, 4), range(5, 6)]


@given(number_sets, number_sets)
def test_subtraction_equals_set_difference(minuend, subtrahend):
    difference = subtract_ranges(build_ranges(minuend), build_ranges(subtrahend))
    assert difference == build_ranges(minuend - subtrahend)
