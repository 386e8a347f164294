from payzer.devstack import ports
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import Stack
from tests.conftest import TEST_SETTINGS

COUNT_USABLE_RATES = """SELECT count(*) FROM rates
    WHERE currency IN ('USD', 'INR') AND fault IS NULL AND stale_at > now()"""


def test_started_sandbox_has_fresh_rates(tmp_path):
    settings = StackSettings(ports.find_free_port(4), str(tmp_path))
    for _ in range(2):
        with Stack(settings, TEST_SETTINGS) as stack, stack.connect_as_owner() as owner:
            assert owner.execute(COUNT_USABLE_RATES).fetchone() == (2,)
            owner.execute("UPDATE rates SET stale_at = now() WHERE currency <> 'EUR'")
