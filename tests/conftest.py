"""Tests call a whole sandbox over HTTP. Each test process has its own."""

import logging
import os

import pytest

from payzer.devstack import ports
from payzer.devstack.combined_role import use_combined_role
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import Stack
from shared.context import AppContext, install_context

pytest.register_assert_rewrite("tests.support")
from tests.support.harness import SandboxHarness  # noqa: E402

TEST_SETTINGS = {
    "PAYZER_API_WORKERS": "1",
    "PAYZER_DEPOSIT_HOLDS": "moov:*:0s",
    "PAYZER_PIN_HASH_COST": "4",
    "PAYZER_RAIL_TIMEOUT_SECONDS": "3",
    "PAYZER_RATE_LIMIT_FACTOR": "1000",
    "PAYZER_SMS_PER_SECOND": "500",
    "PAYZER_TWILIO_TIMEOUT_SECONDS": "2",
}
SLOW_DIRECTORIES = {"deploy", "mock_providers", "payzer", "resilience", "tools", "wallet_app"}

# A rejected client's thread logs an error 30 seconds later, to a stream that pytest has closed.
logging.getLogger("engineio.client").setLevel(logging.CRITICAL)

# A developer's own settings must not point a test at their data.
for _name in [name for name in os.environ if name.startswith("PAYZER_")]:
    del os.environ[_name]
install_context(AppContext.from_environment())


def pytest_collection_modifyitems(items):
    """Run the slowest directories first, so that the test processes finish together."""
    items.sort(key=lambda item: item.path.parent.name not in SLOW_DIRECTORIES)


@pytest.fixture(scope="session")
def running_harness(tmp_path_factory):
    settings = StackSettings(ports.find_free_port(4), str(tmp_path_factory.mktemp("sandbox")))
    with Stack(settings, TEST_SETTINGS) as stack:
        # For tests that call the source in this process, as the operator's commands do.
        os.environ.update(stack.environment)
        use_combined_role(stack.postgres.build_url())
        yield SandboxHarness(stack)


@pytest.fixture
def harness(running_harness):
    """The sandbox. The ledger audit must pass after each test."""
    yield running_harness
    assert (
        running_harness.run_sql("SELECT rule, examples FROM api.run_audit() WHERE fault_count > 0")
        == []
    )


@pytest.fixture
def ada(harness):
    """Holds USD 400.00."""
    return harness.create_user(40_000, name="Ada Example")


@pytest.fixture
def ben(harness):
    """Holds nothing, in USD."""
    return harness.create_user(name="Ben Example")
