from datetime import datetime, timedelta

import pytest

from tests.support.accounts import wait_for_sms
from tests.support.backoffice import apply_proposal
from tests.support.conversion import assign_new_tier
from tests.support.funding import age_entries
from tests.support.harness import PIN


def get_limits(user, **query):
    return user.get("/v1/limits", **query).json()


def assert_follows(time_text, entry, window):
    delay = datetime.fromisoformat(time_text) - datetime.fromisoformat(entry["created_at"]) - window
    assert timedelta() < delay <= timedelta(seconds=1)


@pytest.fixture
def sender(harness, ben):
    """Sent USD 300 five hours ago, and USD 600 just now. The 24-hour cap is USD 1,000."""
    user = harness.create_user(200_000)
    assert user.pay(ben, 30_000, pin=PIN).ok
    age_entries(harness, user, "5 hours")
    assert user.pay(ben, 60_000, pin=PIN).ok
    return user


@pytest.mark.parametrize(("name", "days"), [("day", 1), ("month", 30)])
def test_window_frees_when_its_oldest_payment_leaves_it(sender, name, days):
    allowance = get_limits(sender)[name]
    assert_follows(allowance["frees_at"], sender.list_transactions()[1], timedelta(days))
    assert allowance["frees_minor"] == 30_000


@pytest.mark.parametrize(("amount_minor", "entry_index"), [(40_000, 1), (40_001, 0)])
def test_amount_fits_when_enough_payments_have_left_the_window(sender, amount_minor, entry_index):
    fits_at = get_limits(sender, amount_minor=amount_minor)["day"]["fits_at"]
    assert_follows(fits_at, sender.list_transactions()[entry_index], timedelta(1))


@pytest.mark.parametrize("amount_minor", [10_000, 100_001])
def test_amount_that_fits_now_or_never_has_no_time(sender, amount_minor):
    assert get_limits(sender, amount_minor=amount_minor)["day"]["fits_at"] is None


def test_window_over_a_lowered_cap_frees_only_below_that_cap(harness, sender):
    assign_new_tier(harness, sender, day_max=500)
    allowance = get_limits(sender)["day"]
    assert_follows(allowance["frees_at"], sender.list_transactions()[0], timedelta(1))
    assert allowance["frees_minor"] == 50_000


def test_unused_window_has_no_release(ben):
    allowance = get_limits(ben)["day"]
    assert (allowance["frees_at"], allowance["frees_minor"]) == (None, 0)


def test_next_tier_is_the_lowest_with_higher_caps(ben):
    tier = get_limits(ben)["next_tier"]
    assert (tier["name"], tier["day_max_minor"]) == ("verified", 1_000_000)


def test_uncapped_tier_has_no_next_tier(harness, ben):
    assign_new_tier(harness, ben)
    assert get_limits(ben)["next_tier"] is None


def test_tier_change_sends_an_sms(harness, ben):
    apply_proposal(harness, "set_tier", user_id=ben.id, tier="verified")
    wait_for_sms(harness, ben, "Your account is now in the verified tier.")
