"""A transfer that arrives in one packet checks both of its rate limits in one Redis round trip."""

import uuid
from urllib.parse import urlsplit

import pytest

from tests.support.load_generator import build_payment_request, send_request

# Scales the limits to 12 requests a minute and 2 new numbers an hour.
RATE_LIMIT_FACTOR = 0.02
REQUEST_LIMIT = 12


@pytest.fixture(scope="module")
def send_transfer(running_harness):
    with running_harness.start_api(rate_limit_factor=RATE_LIMIT_FACTOR) as url:

        def send(payer, to, **fields):
            request = build_payment_request(
                payer.tokens["access_token"], to, uuid.uuid4(), **fields
            )
            return send_request(urlsplit(url).port, request)

        yield send


@pytest.mark.parametrize("reference", ["phone", "id"])
def test_transfer_over_request_limit_moves_no_money(send_transfer, ada, ben, reference):
    balance_before = ada.get_balance()
    outcomes = [
        send_transfer(ada, getattr(ben, reference)).outcome for _ in range(REQUEST_LIMIT + 2)
    ]
    assert outcomes == [201] * REQUEST_LIMIT + ["rate_limited"] * 2
    assert ada.get_balance() == balance_before - REQUEST_LIMIT


def test_invalid_transfers_count_against_request_limit(send_transfer, ada, ben):
    outcomes = [
        send_transfer(ada, ben.phone, amount_minor=0).outcome for _ in range(REQUEST_LIMIT + 1)
    ]
    assert outcomes == ["invalid_request"] * REQUEST_LIMIT + ["rate_limited"]


def test_transfers_to_new_numbers_hit_lookup_limit(harness, send_transfer, ada):
    outcomes = [send_transfer(ada, harness.generate_phone()).outcome for _ in range(3)]
    assert outcomes == ["recipient_not_found"] * 2 + ["rate_limited"]


def test_transfer_succeeds_while_redis_is_down(harness, ada, ben):
    request = build_payment_request(ada.tokens["access_token"], ben.phone, uuid.uuid4())
    with harness.stop_process("redis"):
        assert send_request(harness.stack.port, request).outcome == 201
