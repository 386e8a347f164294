import pytest

from tests.support.funding import MockBankAccount, pause_bank_simulator


@pytest.fixture
def account(harness):
    """Nothing reaches the bank rail but what the test books here."""
    with pause_bank_simulator(harness):
        yield MockBankAccount()
