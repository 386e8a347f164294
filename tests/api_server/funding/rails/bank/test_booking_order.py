"""Lines of one chunk are posted as a set, with the result of booking them one by one."""

from tests.support.funding import create_debt, create_deposit


def test_deposits_of_one_user_in_one_chunk_have_running_balances(harness, account, ben):
    for amount_minor in (1000, 2000, 4000):
        account.book_movement(amount_minor, create_deposit(ben, amount_minor).reference)
    account.import_statement()
    balances = "SELECT balance_after_minor FROM entries WHERE user_id = %s ORDER BY sequence"
    assert harness.run_sql(balances, ben.id) == [(1000,), (3000,), (7000,)]


def test_debt_is_repaid_after_each_deposit_of_a_chunk(harness, account, ada, ben):
    create_debt(ben, ada, 1500)
    for _ in range(3):
        account.book_movement(1000, create_deposit(ben, 1000).reference)
    account.import_statement()
    amounts = "SELECT amount_minor FROM entries WHERE user_id = %s ORDER BY sequence"
    assert [amount_minor for (amount_minor,) in harness.run_sql(amounts, ben.id)[2:]] == [
        *(1000, -1000, 1000, -500, 1000)
    ]


def test_deposit_and_its_recall_in_one_chunk_leave_other_deposits_credited(account, ben):
    recalled, kept = create_deposit(ben, 1000), create_deposit(ben, 2000)
    account.book_movement(1000, recalled.reference)
    account.book_movement(2000, kept.reference)
    account.book_movement(-1000, recalled.reference)
    assert account.import_statement() == {"deposit": 2, "return": 1}
    assert (ben.get_balance(), recalled.fetch_current()["status"]) == (2000, "returned")
