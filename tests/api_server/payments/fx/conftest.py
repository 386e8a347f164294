import pytest

from tests.support.conversion import reset_conversion


@pytest.fixture(autouse=True)
def _isolate_conversion_state(harness):
    """A scheduled refresh would overwrite the rates that a test records."""
    harness.run_sql("UPDATE job_runs SET due_at = now() + '5 minutes' WHERE name = 'refresh_rates'")
    yield
    reset_conversion(harness)


@pytest.fixture
def chitra(harness):
    """A user with an empty INR card."""
    return harness.create_user(country="IN", name="Chitra Example")


@pytest.fixture
def request_id(ada, chitra):
    """The id of a money request from `chitra` to `ada` for INR 500."""
    payload = {"from": ada.phone, "amount_minor": 50_000, "currency": "INR"}
    return chitra.request_json("POST", "/v1/requests", payload)["id"]
