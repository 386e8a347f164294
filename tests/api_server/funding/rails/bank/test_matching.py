"""Imports the statement forms that banks produce into the ledger."""

import io
from datetime import timedelta
from itertools import permutations

import pytest

from api_server.funding.rails.bank import balances, batches, importer
from api_server.funding.rails.bank.parsing import read_statements
from api_server.funding.rails.bank.statements import InvalidStatementError
from api_server.infrastructure.currencies import get_exponents
from payzer.mock_providers.bank.formats import write_mt940
from tests.support.backoffice import create_staff_member
from tests.support.funding import (
    DAY,
    MockBankAccount,
    add_bank_account,
    create_deposit,
    create_withdrawal,
)


def import_text(text):
    statements = read_statements(io.BytesIO(text.encode()), get_exponents())
    recorded = importer.record_statements(statements, new_account=True)
    importer.book_pending_lines()
    return dict(importer.count_outcomes(recorded))


def build_amount(amount_minor):
    return f'<Amt Ccy="USD">{abs(amount_minor) / 100:.2f}</Amt>'


def build_detail(reference, amounts=""):
    return f"<TxDtls>{amounts}<RmtInf><Ustrd>{reference}</Ustrd></RmtInf></TxDtls>"


def build_camt(account, amount_minor, details):
    """The account's next statement, with one entry that has these details."""
    account.book_movement(amount_minor, "X")
    text = account.build_statement(len(account.movements) - 1).read().decode()
    return text.replace(build_detail("X"), details)


def get_charges_minor(harness):
    query = "SELECT coalesce(-sum(amount_minor), 0) FROM entries WHERE house = 'bank_charges'"
    return harness.run_sql(query)[0][0]


def list_open_suspense(harness, account):
    query = """
        SELECT s.id, s.cause FROM suspense s JOIN bank_lines l ON l.suspense_id = s.id
        WHERE s.open_minor <> 0 AND l.account = %s
    """
    return harness.run_sql(query, account.number)


def list_breaks(account):
    return [message for message in balances.find_balance_breaks() if account.number in message]


def write_newest_first(number, currency, opening_minor, movements):
    parts = list(write_mt940(number, currency, opening_minor, movements))
    pairs = list(zip(parts[2:-1:2], parts[3:-1:2], strict=True))
    return [*parts[:2], *("".join(pair) for pair in reversed(pairs)), parts[-1]]


@pytest.fixture
def payout(account, ada):
    add_bank_account(ada)
    withdrawal = create_withdrawal(ada, 10_000)
    batches.open_batches()
    return withdrawal


def test_overlapping_newest_first_statements_credit_each_deposit_once(account, ben):
    for day in range(2):
        account.book_movement(10_000, create_deposit(ben, 10_000).reference, DAY + timedelta(day))
    account.book_movement(-300, "Charge", DAY + timedelta(2))
    account.import_statement(0, 2, write=write_newest_first)
    assert account.import_statement(1, 3, write=write_newest_first) == {"suspense": 1}
    assert ben.get_balance() == 20_000


def test_reversal_listed_before_its_deposit_returns_it(account, ben):
    funding = create_deposit(ben, 10_000)
    account.book_movement(10_000, funding.reference)
    account.book_movement(-10_000, funding.reference, DAY + timedelta(1))
    assert account.import_statement(write=write_newest_first) == {"deposit": 1, "return": 1}
    assert (funding.fetch_current()["status"], ben.get_balance()) == ("returned", 0)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_daily_statements_in_any_order_give_the_same_balance(harness, account, ben, order):
    returned, kept = create_deposit(ben, 1000), create_deposit(ben, 700)
    for day, (amount_minor, funding) in enumerate(
        [(1000, returned), (700, kept), (-1000, returned)]
    ):
        account.book_movement(amount_minor, funding.reference, DAY + timedelta(day))
    for index in order:
        account.import_statement(index, index + 1)
    assert (returned.fetch_current()["status"], ben.get_balance()) == ("returned", 700)
    assert list_open_suspense(harness, account) == list_breaks(account) == []


def test_back_valued_export_of_an_entry_without_value_date_adds_nothing(account, ben):
    account.book_movement(10_000, create_deposit(ben, 10_000).reference)
    import_text(
        account.build_statement().read().decode().replace(f"<ValDt><Dt>{DAY}</Dt></ValDt>", "")
    )
    text = account.build_statement(write=write_mt940).read().decode()
    assert import_text(text.replace(":61:2701040104", ":61:2701030104")) == {}
    assert ben.get_balance() == 10_000


@pytest.mark.parametrize("element", ["TxAmt", "InstdAmt"])
@pytest.mark.parametrize("step", [1, -1])
def test_batch_and_its_one_line_export_credit_each_deposit_once(
    harness, account, ben, element, step
):
    details = "".join(
        build_detail(
            create_deposit(ben, amount_minor).reference,
            f"<AmtDtls><{element}>{build_amount(amount_minor)}</{element}></AmtDtls>",
        )
        for amount_minor in (10_000, 3000)
    )
    texts = [
        build_camt(account, 13_000, details),
        account.build_statement(write=write_mt940).read().decode(),
    ]
    for text in texts[::step]:
        import_text(text)
    assert ben.get_balance() == 13_000
    assert list_open_suspense(harness, account) == list_breaks(account) == []


@pytest.mark.parametrize("header", ["<Btch><NbOfTxs>3</NbOfTxs></Btch>", ""])
def test_entry_larger_than_its_only_detail_credits_nobody(account, ben, header):
    details = header + build_detail(create_deposit(ben, 1000).reference, build_amount(1000))
    assert import_text(build_camt(account, 90_000, details)) == {"suspense": 1}
    assert ben.get_balance() == 0


@pytest.mark.parametrize("charges", ["<Chrgs><Rcrd>{}</Rcrd></Chrgs>", "<Chrgs>{}</Chrgs>"])
def test_stated_charge_on_a_payout_is_the_operators_expense(harness, account, ada, payout, charges):
    charges_before, balance_before = get_charges_minor(harness), ada.get_balance()
    amounts = build_amount(10_000) + charges.format(build_amount(4000))
    text = build_camt(account, -14_000, build_detail(payout.reference, amounts))
    assert import_text(text) == {"withdrawal": 1}
    assert (payout.fetch_current()["status"], ada.get_balance()) == ("settled", balance_before)
    assert get_charges_minor(harness) - charges_before == 4000


@pytest.mark.parametrize(
    ("amount_minor", "expected"),
    [(-10_250, "withdrawal"), (-12_500, "withdrawal"), (-12_501, "suspense"), (-9999, "suspense")],
)
def test_unstated_charge_on_a_payout_matches_within_bounds(account, payout, amount_minor, expected):
    assert account.import_movement(amount_minor, payout.reference) == {expected: 1}


def test_second_debit_for_a_settled_payout_goes_to_suspense(account, payout):
    account.import_movement(-10_000, payout.reference)
    assert account.import_movement(-10_000, payout.reference) == {"suspense": 1}


def test_payout_returned_less_a_charge_credits_only_what_arrived(harness, account, ada, payout):
    account.import_movement(-10_000, payout.reference)
    charges_before, balance_before = get_charges_minor(harness), ada.get_balance()
    assert account.import_movement(8500, payout.reference) == {"return": 1}
    assert (payout.fetch_current()["status"], ada.get_balance() - balance_before) == (
        "returned",
        8500,
    )
    assert get_charges_minor(harness) == charges_before


@pytest.mark.parametrize("debit_minor", [9500, 10_500])
def test_recall_with_a_charge_reverses_exactly_the_deposit(harness, account, ben, debit_minor):
    funding, charges_before = create_deposit(ben, 10_000), get_charges_minor(harness)
    account.import_movement(10_000, funding.reference)
    assert account.import_movement(-debit_minor, funding.reference) == {"return": 1}
    assert (funding.fetch_current()["status"], ben.get_balance()) == ("returned", 0)
    assert get_charges_minor(harness) - charges_before == debit_minor - 10_000


def test_small_fee_that_quotes_a_deposit_does_not_reverse_it(account, ben):
    funding = create_deposit(ben, 10_000)
    account.import_movement(10_000, funding.reference)
    assert account.import_movement(-300, funding.reference) == {"suspense": 1}


def test_charge_on_a_batch_entry_is_booked_as_its_own_line(account, ada, payout):
    second = create_withdrawal(ada, 3000)
    batches.open_batches()
    details = "".join(
        build_detail(withdrawal.reference, build_amount(withdrawal.amount_minor))
        for withdrawal in (payout, second)
    )
    charges = "<Chrgs><TtlChrgsAndTaxAmt Ccy='USD'>2.50</TtlChrgsAndTaxAmt></Chrgs><NtryDtls>"
    text = build_camt(account, -13_250, details).replace("<NtryDtls>", charges)
    assert import_text(text) == {"withdrawal": 2, "charge": 1}


@pytest.fixture
def possible_duplicate(harness, account, ben):
    """The first and third of three identical payments are imported. Returns the suspense id."""
    reference = create_deposit(ben, 1000).reference
    for _ in range(3):
        account.book_movement(1000, reference)
    account.import_statement(0, 1)
    assert account.import_statement(2, 3) == {"possible_duplicate": 1}
    ((suspense_id, _),) = list_open_suspense(harness, account)
    return suspense_id


def test_missing_statement_confirms_a_possible_duplicate(harness, account, ben, possible_duplicate):
    assert ben.get_balance() == 1000
    assert account.import_statement(1, 2) == {"deposit": 2}
    assert (ben.get_balance(), list_open_suspense(harness, account)) == (3000, [])


def test_dismissed_duplicate_is_not_raised_again(harness, account, ben, possible_duplicate):
    member = create_staff_member(harness, "finance")
    assert "Dismiss as a duplicate" in member.get("/suspense", after=possible_duplicate - 1).text
    member.submit_action(
        "/suspense", "dismiss_duplicate_line", line=possible_duplicate, reason="Checked"
    )
    assert account.import_statement(2, 3, write=write_mt940) == {}
    assert (ben.get_balance(), list_open_suspense(harness, account)) == (1000, [])


def test_dismissed_line_is_booked_once_a_statement_proves_it(
    harness, account, ben, possible_duplicate
):
    assert harness.run_cli("bank", "dismiss-duplicate", possible_duplicate).returncode == 0
    account.import_statement()
    assert (ben.get_balance(), list_breaks(account)) == (3000, [])


def test_dismissing_unknown_line_fails_with_cause(harness):
    result = harness.run_cli("bank", "dismiss-duplicate", 2**62)
    assert "No open suspense line has that id" in result.stderr


def test_dismissing_line_that_is_not_possible_duplicate_fails_with_cause(harness, account):
    account.import_movement(1000, "Interest")
    ((suspense_id, _),) = list_open_suspense(harness, account)
    result = harness.run_cli("bank", "dismiss-duplicate", suspense_id)
    assert "not a possible duplicate" in result.stderr


def test_unrecognized_spelling_of_a_stored_account_is_rejected(account, ben):
    account.import_movement(1000, create_deposit(ben, 1000).reference)
    alias = MockBankAccount()
    alias.movements = account.movements
    with pytest.raises(InvalidStatementError, match=f"on account {account.number}"):
        alias.import_statement()


def store_as_release_0_1(harness, account, number, write=write_mt940):
    """Rewrite what the account has imported as version 0.1 stored it: in file order, by balance."""
    (statement,) = read_statements(account.build_statement(write=write), get_exponents())
    balance_minor = statement.opening_minor
    harness.run_sql("DELETE FROM bank_exports WHERE account = %s", account.number)
    harness.run_sql(
        "UPDATE bank_statements SET account = %s WHERE account = %s", number, account.number
    )
    for line in statement.lines:
        harness.run_sql(
            """
            UPDATE bank_lines SET id = DEFAULT, account = %s, balance_before_minor = %s
            WHERE id = (SELECT min(id) FROM bank_lines
                WHERE account = %s AND quoted = %s AND balance_before_minor IS NULL)
            """,
            *(number, balance_minor, account.number, list(line.quoted)),
        )
        balance_minor += line.amount_minor


@pytest.mark.parametrize("suffix", ["", "888"])
@pytest.mark.parametrize("write", [write_mt940, write_newest_first])
def test_lines_stored_before_the_upgrade_are_not_credited_again(
    harness, account, ben, suffix, write
):
    for day in range(3):
        account.book_movement(1000, create_deposit(ben, 1000).reference, DAY + timedelta(day))
    account.import_statement()
    store_as_release_0_1(harness, account, account.number + suffix, write)
    account.book_movement(1000, account.movements[-1].text, DAY + timedelta(2))
    assert account.import_statement(2, 4) == {"deposit": 1}
    assert account.import_statement() == {}
    assert (ben.get_balance(), list_breaks(account)) == (4000, [])


def test_batch_stored_before_the_upgrade_matches_its_one_line_export(harness, account, ben):
    for amount_minor in (10_000, 3000):
        account.book_movement(amount_minor, create_deposit(ben, amount_minor).reference)
    account.import_statement()
    store_as_release_0_1(harness, account, account.number)
    account.movements = []
    assert account.import_movement(13_000, "Collective credit") == {}
