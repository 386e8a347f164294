"""`is_continuation` must agree with a full recount, and load only statements that may overlap."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from api_server.funding.rails.bank import importer
from api_server.funding.rails.bank.continuation import get_extent, is_continuation
from api_server.funding.rails.bank.deduplication import plan_import
from tests.api_server.funding.rails.bank.test_deduplication import (
    SEEDED,
    SPANS,
    build_line,
    build_statement,
    count_lines,
    generate_histories,
    import_rows,
    slice_history,
)
from tests.support.funding import create_deposit


def check_continuation(statement, others):
    """Return the result of `is_continuation`, and the indexes of the statements that it loaded."""
    loaded_indexes = []

    def load_statements(indexes):
        loaded_indexes.extend(indexes)
        return [others[index] for index in indexes]

    extents = dict(enumerate(map(get_extent, others)))
    return is_continuation(statement, extents, load_statements), loaded_indexes


@SEEDED
@given(generate_histories(10, 20, 35, -10, -20), st.sets(st.integers(1, 7), min_size=1), SPANS)
def test_recount_of_a_continuation_only_adds_its_lines(history, cuts, overlaps):
    spans = [*pairwise(sorted({0, 8} | cuts)), *((start, start + size) for start, size in overlaps)]
    statements = [
        slice_history(history, *span) for span in sorted(set(spans)) if history[slice(*span)]
    ]
    for index, statement in enumerate(statements):
        others = statements[:index]
        if check_continuation(statement, others)[0]:
            plan = plan_import(statement, others, import_rows(others))
            assert count_lines(plan.new_lines) == count_lines(statement.lines)
            assert plan.possible_duplicates == plan.confirmed_ids == plan.superseded_ids == []


def test_continuation_of_1000_statements_loads_only_the_last():
    *others, statement = (build_statement(10 * index, [build_line(10)]) for index in range(1001))
    assert check_continuation(statement, others) == (True, [999])


def test_statement_after_a_gap_is_not_a_continuation():
    first, _, third = (build_statement(10 * index, [build_line(10)]) for index in range(3))
    assert not check_continuation(third, [first])[0]


def test_statement_that_may_repeat_a_reversed_line_is_not_a_continuation():
    earlier = build_statement(0, [build_line(5), build_line(10, "A"), build_line(-10, "A")])
    assert not check_continuation(build_statement(5, [build_line(10, "A")]), [earlier])[0]


def test_consecutive_imports_do_not_load_the_history(account, ben, monkeypatch):
    reference = create_deposit(ben, 1000).reference
    monkeypatch.delattr(importer, "load_history")
    for _ in range(3):
        assert account.import_movement(1000, reference) == {"deposit": 1}


def test_repeated_bank_id_in_a_consecutive_statement_goes_to_review(account, ben):
    account.book_movement(1000, create_deposit(ben, 1000).reference)
    account.movements = [account.movements[0]._replace(bank_id="B1")] * 2
    account.import_statement(0, 1)
    assert account.import_statement(1, 2) == {"possible_duplicate": 1}
