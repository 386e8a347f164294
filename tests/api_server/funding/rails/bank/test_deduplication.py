"""Cuts a generated account history into statements, and imports them into an in-memory ledger."""

from collections import Counter
from datetime import date, timedelta
from itertools import pairwise, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from api_server.funding.rails.bank.deduplication import LineState, RecordedLine, plan_import
from api_server.funding.rails.bank.parsing import read_statements
from api_server.funding.rails.bank.statements import Line, Statement
from payzer.mock_providers.bank.formats import Movement, create_file, write_camt_053, write_mt940

DAY = date(2027, 1, 4)
REFERENCES = ("RF52482913570264", "RF78111122223333")
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def build_line(amount_minor, quoted="", day=0, **fields):
    booked_on = DAY + timedelta(day)
    return Line(amount_minor, booked_on, booked_on, tuple(quoted), None, "")._replace(**fields)


def build_statement(opening_minor, lines, identifier=""):
    days = [line.booked_on for line in lines] or [DAY]
    closing_minor = opening_minor + sum(line.amount_minor for line in lines)
    balances = min(days), opening_minor, max(days), closing_minor
    return Statement("1", "EUR", *balances, list(lines), "camt.053", identifier)


def slice_history(history, start, end):
    opening_minor = sum(line.amount_minor for line in history[:start])
    return build_statement(opening_minor, history[start:end], f"{start}-{end}")


def import_rows(statements):
    rows, imported, last_id = {}, [], 0

    def record_line(line_id, line, state=None):
        booked_state = LineState.FINAL if line.quoted else LineState.IN_SUSPENSE
        rows[line_id] = RecordedLine(line_id, state or booked_state, line._replace(batch_number=0))

    for statement in statements:
        if not statement.lines or statement in imported:
            continue
        plan = plan_import(statement, imported, list(rows.values()))
        imported.append(statement)
        for line_id in plan.superseded_ids:
            del rows[line_id]
        for line_id in plan.confirmed_ids:
            record_line(line_id, rows[line_id].line)
        for line in plan.new_lines:
            record_line(last_id := last_id + 1, line)
        for line in plan.possible_duplicates:
            record_line(last_id := last_id + 1, line, LineState.POSSIBLE_DUPLICATE)
    return list(rows.values())


def count_lines(lines):
    return Counter((line.amount_minor, line.quoted) for line in lines)


def import_statements(*statements):
    """Returns the booked lines and the possible duplicates."""
    rows = import_rows(statements)
    return tuple(
        count_lines(row.line for row in rows if (row.state is LineState.POSSIBLE_DUPLICATE) == flag)
        for flag in (False, True)
    )


def generate_histories(*amounts, references=("A", "B", "")):
    lines = st.builds(
        build_line, st.sampled_from(amounts), st.sampled_from(references), st.integers(0, 1)
    )
    return st.lists(lines, max_size=8).map(
        lambda history: sorted(history, key=lambda line: line.booked_on)
    )


def slice_without_gaps(history, spans):
    end = 0
    for start, length in [*spans, (8, 8)]:
        start = min(start, end)
        yield slice_history(history, start, min(start + length, len(history)))
        end = max(end, start + length)


def shuffle_statements(statements, random):
    shuffled = [
        Statement(
            **vars(statement) | {"lines": random.sample(statement.lines, len(statement.lines))}
        )
        for statement in statements
    ]
    return random.sample(shuffled, len(shuffled))


SPANS = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), max_size=4)
MIXED_HISTORIES = generate_histories(10, 20, -10, -20)


@SEEDED
@given(generate_histories(10, 20), SPANS, st.randoms())
def test_overlapping_credits_are_each_booked_or_sent_to_review(history, spans, random):
    statements = shuffle_statements(slice_without_gaps(history, spans), random)
    booked, possible_duplicates = import_statements(*statements)
    assert booked <= count_lines(history) <= booked + possible_duplicates


@SEEDED
@given(generate_histories(10, references=["A"]), SPANS, st.randoms())
def test_identical_credits_covered_without_gaps_are_each_booked_once(history, spans, random):
    statements = shuffle_statements(slice_without_gaps(history, spans), random)
    assert import_statements(*statements) == (count_lines(history), {})


@SEEDED
@given(MIXED_HISTORIES, SPANS, st.randoms())
def test_no_selection_of_statements_books_a_line_twice(history, spans, random):
    statements = [slice_history(history, start, start + length) for start, length in spans]
    booked, _ = import_statements(*shuffle_statements(statements, random))
    assert booked <= count_lines(history)


@SEEDED
@given(MIXED_HISTORIES, st.sets(st.integers(0, 8), max_size=4), st.randoms())
def test_consecutive_statements_book_each_line_or_send_it_to_review(history, cuts, random):
    cuts = sorted(cuts | {0, 8})
    statements = [slice_history(history, *span) for span in pairwise(cuts)]
    booked, possible_duplicates = import_statements(*shuffle_statements(statements, random))
    assert booked <= count_lines(history) <= booked + possible_duplicates


@SEEDED
@given(MIXED_HISTORIES, SPANS, st.randoms())
def test_result_is_independent_of_line_order_and_file_order(history, spans, random):
    statements = [slice_history(history, start, start + length) for start, length in spans]
    shuffled = shuffle_statements(statements, random)
    assert import_statements(*shuffled) == import_statements(*statements)


@SEEDED
@given(MIXED_HISTORIES, SPANS, st.randoms())
def test_statement_spanning_all_days_resolves_possible_duplicates(history, spans, random):
    complete = build_statement(0, history)
    complete.opened_on, complete.closed_on = DAY - timedelta(1), DAY + timedelta(2)
    statements = [slice_history(history, start, start + length) for start, length in spans]
    shuffled = shuffle_statements([*statements, complete], random)
    assert import_statements(*shuffled) == (count_lines(history), {})


@SEEDED
@given(MIXED_HISTORIES, SPANS, st.randoms())
def test_bank_ids_resolve_ambiguous_overlaps(history, spans, random):
    history = [line._replace(bank_id=str(index)) for index, line in enumerate(history)]
    statements = shuffle_statements(slice_without_gaps(history, spans), random)
    assert import_statements(*statements)[0] == count_lines(history)


@SEEDED
@given(
    generate_histories(10, 20, -10, references=[(item,) for item in REFERENCES] + [()]),
    SPANS,
    st.randoms(),
)
def test_result_is_independent_of_format(history, spans, random):
    def export_statement(statement, write):
        movements = [
            Movement(line.amount_minor, f"Payment {''.join(line.quoted)}", line.booked_on)
            for line in statement.lines
        ]
        file = create_file(write("1", "EUR", statement.opening_minor, movements))
        return read_statements(file, {"EUR": 2})[0]

    statements = [item for item in slice_without_gaps(history, spans) if item.lines]
    mixed = [
        export_statement(item, random.choice([write_camt_053, write_mt940])) for item in statements
    ]
    uniform = [export_statement(item, write_camt_053) for item in statements]
    assert import_statements(*mixed)[0] == import_statements(*uniform)[0]


BATCH = [build_line(100, "A", batch_number=1), build_line(30, "B", batch_number=1)]
SAME_BOOKINGS = {
    "truncated reference": ([build_line(10, "A")], [build_line(10)]),
    "batch as one line": (BATCH, [build_line(130)]),
    "batch as separate lines": (BATCH, [build_line(30, "B"), build_line(100, "A")]),
    "separate lines as one": ([build_line(100, "A"), build_line(30, "B")], [build_line(130)]),
    "back-valued": ([build_line(10, "A", 1)], [build_line(10, "A", 1, value_on=DAY)]),
    "no booking date": (
        [build_line(10, "A", 1, value_on=DAY)],
        [build_line(10, "A", has_booking_date=False)],
    ),
    "no date in common": ([build_line(10, "A", 1)], [build_line(10, "A", has_booking_date=False)]),
}


@pytest.mark.parametrize("case", SAME_BOOKINGS)
@pytest.mark.parametrize("step", [1, -1])
def test_two_exports_of_the_same_bookings_book_the_detailed_one_once(case, step):
    statements = [build_statement(0, lines) for lines in SAME_BOOKINGS[case]]
    for statement in statements:
        statement.closed_on = DAY + timedelta(1)
    assert import_statements(*statements[::step]) == (count_lines(SAME_BOOKINGS[case][0]), {})


def test_deposit_repeated_after_its_reversal_goes_to_review():
    history = [build_line(10, "A"), build_line(-10, "A"), build_line(10, "A")]
    for statements in permutations([slice_history(history, 0, 2), slice_history(history, 2, 3)]):
        assert import_statements(*statements) == (count_lines(history[:2]), {(10, ("A",)): 1})


def test_inconsistent_balances_send_a_repeated_line_to_review():
    statements = [build_statement(opening, [build_line(10, "A")]) for opening in (0, 777)]
    assert import_statements(*statements) == ({(10, ("A",)): 1}, {(10, ("A",)): 1})


def test_second_unreferenced_line_of_the_same_amount_keeps_its_own_text():
    first, second = (build_line(10, description=payer) for payer in ("Ada", "Ben"))
    rows = import_rows([build_statement(0, [first]), build_statement(0, [first, second])])
    assert [row.line.description for row in rows] == ["Ada", "Ben"]
