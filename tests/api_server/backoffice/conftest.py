import pytest

from tests.support.backoffice import create_staff_member


@pytest.fixture(scope="module")
def support(running_harness):
    return create_staff_member(running_harness, "support")


@pytest.fixture(scope="module")
def finance(running_harness):
    return create_staff_member(running_harness, "finance")


@pytest.fixture(scope="module")
def admin(running_harness):
    return create_staff_member(running_harness, "admin")


@pytest.fixture(autouse=True)
def sign_in_attempt_cleanup(running_harness):
    yield
    running_harness.run_sql("DELETE FROM staff_attempts")
