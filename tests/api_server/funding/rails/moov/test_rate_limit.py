from contextlib import contextmanager

import pytest

from api_server.funding.rails.moov import client, transfers
from api_server.funding.rails.moov.rate_limit import parse_retry_delay
from shared.errors import ApiError
from tests.support.funding import set_moov_options
from tests.support.harness import run_concurrently


def get_rate_limited_count(harness):
    return harness.sandbox.request_json("GET", "/moov/statistics")["rate_limited_count"]


@contextmanager
def postpone_next_slot(harness, delay):
    transfers.get_wallet_balance()
    harness.run_sql("UPDATE moov_rate_limit SET next_request_at = now() + %s::interval", delay)
    try:
        yield
    finally:
        harness.run_sql("UPDATE moov_rate_limit SET next_request_at = now()")


def test_concurrent_requests_get_no_429(harness):
    def read_balances():
        for _ in range(12):
            transfers.get_wallet_balance()

    count_before = get_rate_limited_count(harness)
    run_concurrently([read_balances] * 8)
    assert get_rate_limited_count(harness) == count_before


def test_429_is_retried_after_its_delay(harness):
    count_before = get_rate_limited_count(harness)
    with set_moov_options(harness, requests_per_second=3):
        balances = [transfers.get_wallet_balance() for _ in range(8)]
    assert all("USD" in balance for balance in balances)
    assert get_rate_limited_count(harness) > count_before


def test_full_queue_rejects_requests_without_opening_breaker(harness):
    with postpone_next_slot(harness, "1 minute"):
        for _ in range(10):
            with pytest.raises(ApiError, match="busy"), client.open_client() as moov:
                moov.accounts.list(foreign_id="none")
    assert "USD" in transfers.get_wallet_balance()


def test_clock_set_back_does_not_block_requests(harness):
    with postpone_next_slot(harness, "40 days"):
        assert "USD" in transfers.get_wallet_balance()


@pytest.mark.parametrize(("header", "seconds"), [("250ms", 0.25), ("1m2.5s", 62.5), ("", 1)])
def test_retry_delay_is_parsed_as_go_duration(header, seconds):
    assert parse_retry_delay(header).total_seconds() == seconds
