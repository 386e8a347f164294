from collections import Counter
from datetime import datetime, timedelta

import pytest

from api_server.identity.pin_resets import service as resets
from shared.errors import ApiError
from tests.support import funding
from tests.support.accounts import (
    BEGIN_RESET_PATH,
    COMPLETE_RESET_PATH,
    NEW_PIN,
    PROFILE_PATH,
    WRONG_PIN,
    approve_pin_reset,
    backdate_reset,
    begin_reset,
    check_pin,
    complete_reset,
    get_otp_credentials,
    wait_for_sms,
)
from tests.support.backoffice import approve_pending
from tests.support.harness import PIN, get_outcome, run_concurrently
from tests.support.socket_client import SocketClient


def test_reset_has_seven_day_waiting_period(harness, ben):
    reset = begin_reset(harness, ben)
    waiting_period = datetime.fromisoformat(reset["ready_at"]) - datetime.fromisoformat(
        reset["requested_at"]
    )
    assert (waiting_period, reset["awaits_approval"]) == (timedelta(days=7), False)


def test_approved_reset_before_ready_at_returns_pin_reset_waiting(harness, ben):
    begin_reset(harness, ben)
    approve_pin_reset(harness, ben)
    backdate_reset(harness, ben, days=6)
    response = complete_reset(harness, ben)
    assert get_outcome(response) == "pin_reset_waiting"
    assert 86_000 < int(response.headers["Retry-After"]) <= 86_400


@pytest.fixture
def reset_tokens(harness, ben):
    """The response to Ben's completion of an approved reset."""
    begin_reset(harness, ben)
    approve_pin_reset(harness, ben)
    backdate_reset(harness, ben, days=7)
    return complete_reset(harness, ben).json()


def test_approved_reset_replaces_session_of_same_account(ben, reset_tokens):
    assert get_outcome(ben.get(PROFILE_PATH)) == "session_ended"
    assert reset_tokens["user"]["id"] == ben.id


def test_approved_reset_replaces_pin(ben, reset_tokens):
    ben.tokens = reset_tokens
    assert get_outcome(check_pin(ben, PIN)) == "pin_incorrect"
    assert get_outcome(check_pin(ben, NEW_PIN)) == 204


def test_completed_reset_cannot_be_repeated(harness, ben, reset_tokens):
    assert get_outcome(complete_reset(harness, ben)) == "pin_reset_not_found"


def test_reset_notifies_device_and_sends_sms_despite_disabled_receipts(harness, ben):
    ben.request_json("PATCH", "/v1/users/me", {"sms_receipts": False})
    with SocketClient.connect_user(ben) as device:
        reset = begin_reset(harness, ben)
        assert device.wait_for_events("pin_reset.started")["ready_at"] == reset["ready_at"]
    wait_for_sms(harness, ben, "Someone asked to reset your PIN")


def test_repeated_begin_and_profile_return_same_reset(harness, ben):
    reset = begin_reset(harness, ben)
    assert ben.request_json("GET", PROFILE_PATH)["pin_reset"] == reset == begin_reset(harness, ben)


@pytest.mark.parametrize("operation", ["check", "payment", "log-in"])
def test_correct_pin_cancels_approved_and_ready_reset(harness, ada, ben, operation):
    begin_reset(harness, ada)
    approve_pin_reset(harness, ada)
    backdate_reset(harness, ada, days=8)
    enter_pin = {
        "check": lambda pin: ada.post("/v1/users/me/pin/check", {"pin": pin}),
        "payment": lambda pin: ada.pay(ben, 1, pin=pin),
        "log-in": lambda pin: ada.post(
            "/v1/auth/login", get_otp_credentials(harness, ada.phone, "sign_in") | {"pin": pin}
        ),
    }[operation]
    assert get_outcome(enter_pin(WRONG_PIN)) == "pin_incorrect"
    assert ada.request_json("GET", "/v1/users/me")["pin_reset"]
    assert enter_pin(PIN).ok
    assert get_outcome(complete_reset(harness, ada)) == "pin_reset_not_found"
    wait_for_sms(harness, ada, "the right PIN was entered")
    assert begin_reset(harness, ada)["awaits_approval"] is True


def test_funded_account_reset_completes_only_after_cli_proposal_is_approved(harness, ada):
    begin_reset(harness, ada)
    backdate_reset(harness, ada, days=8)
    assert get_outcome(complete_reset(harness, ada)) == "pin_reset_unapproved"
    assert ada.phone in harness.run_cli("pin-resets", "list").stdout
    formatted_phone = f"{ada.phone[:2]} ({ada.phone[2:5]}) {ada.phone[5:]}"
    proposal = harness.run_cli("pin-resets", "approve", formatted_phone)
    assert get_outcome(complete_reset(harness, ada)) == "pin_reset_unapproved"
    approve_pending(harness, proposal)
    assert ada.id not in [reset.user_id for reset in resets.list_resets(awaiting_approval=True)]
    wait_for_sms(harness, ada, "is approved")
    assert get_outcome(complete_reset(harness, ada)) == 200


def test_cli_reject_deletes_approved_reset_and_notifies_user(harness, ada):
    begin_reset(harness, ada)
    approve_pin_reset(harness, ada)
    process = harness.run_cli("pin-resets", "reject", ada.id)
    expected_output = f"Rejected. The PIN of {ada.phone} stays as it is.\n"
    assert (process.returncode, process.stdout) == (0, expected_output)
    wait_for_sms(harness, ada, "was not approved")
    assert "No PIN reset" in harness.run_cli("pin-resets", "approve", ada.id).stderr
    with pytest.raises(ApiError, match="No PIN reset"):
        resets.reject_reset(ada.id)


def test_payment_during_waiting_period_makes_approval_required(harness, ada, ben):
    begin_reset(harness, ben)
    backdate_reset(harness, ben, days=8)
    ada.pay(ben, 1)
    assert get_outcome(complete_reset(harness, ben)) == "pin_reset_unapproved"


def test_linked_card_makes_reset_await_approval(harness, ben):
    funding.add_card(ben)
    assert begin_reset(harness, ben)["awaits_approval"] is True


def test_open_withdrawal_makes_reset_await_approval(harness, ada):
    funding.add_bank_account(ada)
    with funding.pause_bank_simulator(harness):
        withdrawal = funding.create_withdrawal(ada, ada.get_balance())
        assert begin_reset(harness, ada)["awaits_approval"] is True
        ada.request_json("POST", f"{withdrawal.path}/cancel")


def test_expired_reset_is_replaced_with_full_waiting_period(harness, ben):
    begin_reset(harness, ben)
    backdate_reset(harness, ben, days=30)
    assert get_outcome(complete_reset(harness, ben)) == "pin_reset_not_found"
    begin_reset(harness, ben)
    assert get_outcome(complete_reset(harness, ben)) == "pin_reset_waiting"


def test_job_deletes_expired_reset(harness, ben):
    begin_reset(harness, ben)
    backdate_reset(harness, ben, days=30)
    harness.run_job("prune_pin_resets")
    assert harness.run_sql("SELECT id FROM pin_resets WHERE user_id = %s", ben.id) == []


def test_concurrent_completions_succeed_once_and_clear_pin_lockout(harness, ben):
    for _ in range(5):
        ben.post("/v1/users/me/pin/check", {"pin": WRONG_PIN})
    begin_reset(harness, ben)
    approve_pin_reset(harness, ben)
    backdate_reset(harness, ben, days=8)
    completion = get_otp_credentials(harness, ben.phone, "pin_reset") | {"new_pin": NEW_PIN}
    responses = run_concurrently(
        [lambda: harness.create_client().post(COMPLETE_RESET_PATH, completion)] * 4
    )
    assert Counter(map(get_outcome, responses)) == {200: 1, "code_invalid": 3}
    ben.tokens = next(response.json() for response in responses if response.ok)
    assert get_outcome(ben.post("/v1/users/me/pin/check", {"pin": NEW_PIN})) == 204


def test_reset_without_otp_does_not_reveal_registration(harness, ben):
    client, unregistered_phone = harness.create_client(), harness.generate_phone()
    for path, fields in ((BEGIN_RESET_PATH, {}), (COMPLETE_RESET_PATH, {"new_pin": NEW_PIN})):
        registered, unregistered = (
            client.post(path, get_otp_credentials(harness, phone, "sign_in") | fields)
            for phone in (ben.phone, unregistered_phone)
        )
        assert (get_outcome(registered), registered.json()) == ("code_invalid", unregistered.json())
        assert (
            get_outcome(
                client.post(
                    path, get_otp_credentials(harness, unregistered_phone, "pin_reset") | fields
                )
            )
            == "not_registered"
        )
