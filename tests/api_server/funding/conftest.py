import uuid

import pytest

from payzer.mock_providers.rails.sample_numbers import derive_card_number
from tests.support.funding import add_card, create_deposit, pause_bank_simulator


@pytest.fixture(autouse=True)
def _pause_bank_simulator(harness):
    with pause_bank_simulator(harness):
        yield


@pytest.fixture
def card_number():
    return derive_card_number(str(uuid.uuid4()))


@pytest.fixture(scope="module")
def holding_api_url(running_harness):
    """An API instance whose hold periods outlast a test."""
    rules = "moov:*:7d,moov:verified:5d,bank:business:1d"
    with running_harness.start_api(deposit_holds=rules) as url:
        yield url


@pytest.fixture
def held_deposit(ben, holding_api_url):
    """Ben's card deposit of USD 50.00, settled and on hold for 7 days."""
    add_card(ben)
    created = create_deposit(ben.clone_for_url(holding_api_url), 5000, "moov")
    created.wait_for_status("settled")
    return created
