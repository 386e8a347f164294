import pytest

from payzer.client import Client
from tests.support.harness import get_outcome


@pytest.mark.parametrize(
    "headers",
    [{"X-Forwarded-For": "192.0.2.1"}, {"Forwarded": "for=192.0.2.1"}, {"X-Real-IP": "192.0.2.1"}],
)
def test_forwarded_request_without_trusted_proxies_names_the_setting(harness, headers):
    body = {"phone": harness.generate_phone()}
    response = harness.create_client().post("/v1/auth/otp", body, headers=headers)
    assert get_outcome(response) == "proxy_not_configured"
    assert "PAYZER_TRUSTED_PROXIES" in response.json()["detail"]


@pytest.mark.parametrize("listener", ["media_url", "office_url"])
def test_other_listeners_reject_a_forwarded_request_without_trusted_proxies(harness, listener):
    client = Client(getattr(harness.stack, listener))
    response = client.request("GET", "/validation/api", headers={"X-Forwarded-For": "192.0.2.1"})
    assert get_outcome(response) == "proxy_not_configured"


def test_forwarded_request_is_served_when_trusted_proxies_is_zero(harness):
    with harness.start_api(trusted_proxies=0) as url:
        headers = {"X-Forwarded-For": "192.0.2.1"}
        assert harness.create_client(url).request("GET", "/v1/currencies", headers=headers).ok
