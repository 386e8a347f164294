"""The default rate limits, on an instance behind one trusted proxy."""

import itertools
from collections import Counter

import pytest

from tests.support.harness import get_outcome

ADDRESSES = (f"203.0.113.{n}" for n in itertools.count(1))


@pytest.fixture(scope="module")
def url(running_harness):
    with running_harness.start_api(
        rate_limit_factor=1,
        trusted_proxies=1,
        countries="gb, US",
        cors_origins="https://example.org, http://[::1]:5173",
    ) as url:
        yield url


def send_preflight(harness, url, origin):
    headers = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,idempotency-key",
    }
    return harness.create_client(url).request("OPTIONS", "/v1/transfers", headers=headers)


def request_otp(harness, url, phone, forwarded=None):
    headers = {"X-Forwarded-For": forwarded or next(ADDRESSES)}
    return harness.create_client(url).post("/v1/auth/otp", {"phone": phone}, headers=headers)


def test_all_spellings_of_a_number_share_one_otp_limit(harness, url):
    responses = [
        request_otp(harness, url, phone) for phone in ["+447400900001", "0044 7400 900001"] * 25
    ]
    assert list(map(get_outcome, responses)) == [202] * 5 + ["rate_limited"] * 45
    assert 0 < int(responses[-1].headers["Retry-After"]) <= 900


def test_consecutive_numbers_share_one_otp_limit_across_addresses(harness, url):
    responses = [request_otp(harness, url, f"+447400901{n:03}") for n in range(35)]
    assert Counter(map(get_outcome, responses)) == {202: 30, "rate_limited": 5}


def test_forged_forwarded_address_does_not_reset_the_otp_limit(harness, url):
    responses = [
        request_otp(harness, url, f"+4474008{n:02}000", f"198.51.100.{n}, 2001:db8::{n}")
        for n in range(32)
    ]
    assert Counter(map(get_outcome, responses)) == {202: 30, "rate_limited": 2}


def test_daily_otp_limit_and_address_limit_apply_with_zero_trusted_proxies(harness):
    with harness.start_api(
        trusted_proxies=0,
        rate_limit_factor=1,
        codes_per_day=1,
        redis_url=f"{harness.stack.environment['PAYZER_REDIS_URL']}?db=1",
    ) as url:
        details = [
            request_otp(harness, url, f"+4474007{n:02}000").json().get("detail", "")
            for n in range(31)
        ]
    assert details[0] == "" and "codes today" in details[1] and "from this address" in details[30]


def test_otp_for_unserved_country_is_rejected(harness, url):
    assert get_outcome(request_otp(harness, url, "+254712123456")) == "country_not_served"


def test_user_limit_applies_across_instances_to_that_user_only(harness, url, ada, ben):
    with harness.start_api(rate_limit_factor=1) as other_url:
        user = ada.clone_for_url(other_url)
        for _ in range(591):
            user.request_unchecked("GET", "/v1/cards")
    limited = ada.clone_for_url(url)
    assert Counter(get_outcome(limited.get("/v1/cards")) for _ in range(12)) == {
        200: 9,
        "rate_limited": 3,
    }
    assert get_outcome(ben.clone_for_url(url).get("/v1/cards")) == 200


def test_number_enumeration_by_payment_is_rate_limited(harness, url, ada, ben):
    payer = ada.clone_for_url(url)
    assert get_outcome(payer.pay(ben, 1)) == 201
    responses = [payer.pay(ben, 1, to=harness.generate_phone()) for _ in range(60)]
    assert list(map(get_outcome, responses)) == ["recipient_not_found"] * 59 + ["rate_limited"]
    assert get_outcome(payer.pay(ben, 1)) == 201


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ("https://example.org", "https://example.org"),
        ("http://[::1]:5173", "http://[::1]:5173"),
        ("https://example.com", None),
        ("https://example.org.example.com", None),
        ("https://exampleXorg", None),
    ],
)
def test_preflight_allows_only_a_configured_origin(harness, url, origin, expected):
    headers = send_preflight(harness, url, origin).headers
    assert headers.get("Access-Control-Allow-Origin") == expected


def test_preflight_allows_the_payment_headers(harness, url):
    headers = send_preflight(harness, url, "https://example.org").headers
    assert headers["Access-Control-Allow-Headers"] == "authorization, idempotency-key"


def test_cross_origin_error_response_exposes_its_headers(harness, url):
    client = harness.create_client(url)
    headers = client.request("GET", "/v1/cards", headers={"Origin": "https://example.org"}).headers
    assert (headers["Access-Control-Expose-Headers"], headers["Vary"]) == ("*", "Origin")
