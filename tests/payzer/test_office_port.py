import pytest

from api_server.identity.staff.settings import OfficeSettings
from shared.settings import SettingsStore
from tests.support.backoffice import generate_staff_name


def test_sandbox_invitation_link_is_on_api_port_plus_three(harness):
    result = harness.run_cli("staff", "add", generate_staff_name("support"), "--role", "support")
    assert f"http://127.0.0.1:{harness.stack.port + 3}/join/" in result.stdout


@pytest.mark.parametrize(
    ("environment", "expected_url"),
    [
        ({"PAYZER_OFFICE_PORT": "9443"}, "http://127.0.0.1:9443"),
        ({"PAYZER_OFFICE_URL": "https://office.example/"}, "https://office.example"),
    ],
)
def test_base_url_is_the_configured_url_or_port(environment, expected_url):
    settings = SettingsStore({"PAYZER_OFFICE_SECRET": "0123456789abcdef" * 4} | environment)
    assert settings.get(OfficeSettings).base_url == expected_url
