"""Staff actions on one customer, and the records that only staff can read."""

import re
import uuid

import pytest

from shared.errors import ApiError
from tests.support import funding
from tests.support.accounts import close_account, set_frozen
from tests.support.backoffice import (
    apply_proposal,
    approve_pending,
    get_flash_message,
    get_page_text,
    get_proposal_id,
)
from tests.support.harness import wait_until

PROFILE_PATH = "/v1/users/me"


@pytest.fixture
def rename_request_id(harness, ben):
    apply_proposal(harness, "set_tier", user_id=ben.id, tier="verified")
    ben.request_json("PATCH", PROFILE_PATH, {"name": "Ben Married"})
    return harness.run_sql("SELECT id FROM rename_requests WHERE user_id = %s", ben.id)[0].id


def propose_rename(member, request_id):
    return member.submit_action(
        "/renames", "approve_rename", request_id=request_id, reason="Passport"
    )


def get_names(user):
    profile = user.request_json("GET", PROFILE_PATH)
    return profile["name"], profile["pending_name"]


def test_requested_name_is_shown_in_queue_and_on_customer_page(support, ben, rename_request_id):
    assert rename_request_id in support.get("/renames").text
    assert "awaiting review: Ben Married" in get_page_text(support.get(f"/users/{ben.id}"))


def test_rename_applies_only_after_second_person_approves(harness, support, ben, rename_request_id):
    proposal = propose_rename(support, rename_request_id)
    assert "someone else must" in get_flash_message(
        support.approve_proposal(get_proposal_id(proposal))
    )
    assert get_names(ben) == ("Ben Example", "Ben Married")
    approve_pending(harness, proposal)
    assert get_names(ben) == ("Ben Married", None)
    wait_until(lambda: any("new name was approved" in body for body in harness.list_sms(ben)))


def test_approval_does_not_apply_to_replaced_rename_request(
    harness, support, ben, rename_request_id
):
    proposal = propose_rename(support, rename_request_id)
    ben.request_json("PATCH", PROFILE_PATH, {"name": "Tax Office"})
    with pytest.raises(ApiError, match="replaced"):
        approve_pending(harness, proposal)
    assert get_names(ben) == ("Ben Example", "Tax Office")


def test_rejected_rename_keeps_name_and_notifies_user(harness, support, ben, rename_request_id):
    support.submit_action("/renames", "reject_rename", request_id=rename_request_id)
    assert get_names(ben) == ("Ben Example", None)
    wait_until(lambda: any("new name was not approved" in body for body in harness.list_sms(ben)))


def test_rename_after_tier_proposal_blocks_approval(harness, support, ben):
    proposal = support.submit_action(
        f"/users/{ben.id}", "set_tier", tier="verified", reason="Passport"
    )
    ben.request_json("PATCH", PROFILE_PATH, {"name": "Tax Office"})
    with pytest.raises(ApiError, match="changed their name"):
        approve_pending(harness, proposal)
    assert ben.request_json("GET", "/v1/limits")["tier"] == "unverified"


@pytest.mark.parametrize(
    ("options", "expected"), [((), (False, False)), (("--only", "outgoing"), (False, True))]
)
def test_command_line_unfreezes_only_after_approval(harness, ben, options, expected):
    for direction in ("outgoing", "incoming"):
        set_frozen(harness, ben, direction, True)
    query = "SELECT outgoing_frozen, incoming_frozen FROM users WHERE id = %s"
    proposal = harness.run_cli("freezes", "lift", ben.phone, *options)
    assert harness.run_sql(query, ben.id) == [(True, True)]
    approve_pending(harness, proposal)
    assert harness.run_sql(query, ben.id) == [expected]


@pytest.fixture
def closed_customer(harness, ada):
    user = harness.create_user(500, name=f"Former x{uuid.uuid4().hex}")
    funding.add_bank_account(user, account_number="5550001234")
    user.withdrawal = funding.create_withdrawal(user, 500)
    user.request_json("POST", f"{user.withdrawal.path}/cancel")
    user.pay(ada, 500)
    assert close_account(user).ok
    return user


def test_closed_customers_page_shows_retained_records(support, closed_customer):
    page = get_page_text(support.get(f"/users/{closed_customer.id}"))
    assert closed_customer.name in page and closed_customer.phone in page
    assert re.search(rf"withdrawal {closed_customer.withdrawal.reference} .*?5550001234", page)


@pytest.mark.parametrize("attribute", ["name", "phone"])
def test_search_finds_closed_customer(support, closed_customer, attribute):
    response = support.get("/search", q=getattr(closed_customer, attribute).upper())
    assert response.url.endswith(f"/users/{closed_customer.id}")
