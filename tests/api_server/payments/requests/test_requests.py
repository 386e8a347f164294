from collections import Counter

import pytest

from tests.support.harness import get_outcome, run_concurrently, wait_until


def create_request(requester, payer, amount_minor=500, key=None, **overrides):
    order = {"from": payer.phone, "amount_minor": amount_minor, "currency": requester.currency}
    return requester.post("/v1/requests", order | overrides, key=key)


@pytest.fixture
def path(ada, ben):
    """The path of Ben's request to Ada for USD 5.00."""
    return f"/v1/requests/{create_request(ben, ada, note='Cinema').json()['id']}"


def test_new_request_sends_sms_to_payer(harness, ada, path):
    assert "Ben E asks you for USD 5.00" in wait_until(lambda: harness.list_sms(ada))[0]


def test_paid_request_posts_and_links_its_transaction(ada, ben, path):
    paid = ada.post(f"{path}/pay", key="k")
    assert (paid.status_code, paid.json()["status"]) == (200, "paid")
    assert ada.post(f"{path}/pay", key="k").text == paid.text
    (row,) = ben.list_transactions()
    assert (row["type"], row["amount_minor"], row["note"]) == ("request", 500, "Cinema")
    assert ben.request_json("GET", path)["transaction_id"] == row["id"]


def test_concurrent_payments_of_one_request_post_once(ada, ben, path):
    responses = run_concurrently([lambda: ada.post(f"{path}/pay")] * 10)
    assert Counter(map(get_outcome, responses)) == {200: 1, "request_not_pending": 9}
    assert ben.get_balance() == 500


def test_concurrent_pay_and_cancel_have_one_success(ada, ben):
    paid = 0
    for _ in range(8):
        path = f"/v1/requests/{create_request(ben, ada).json()['id']}"
        pay, cancel = run_concurrently(
            [
                lambda path=path: ada.post(f"{path}/pay"),
                lambda path=path: ben.post(f"{path}/cancel"),
            ]
        )
        assert pay.ok != cancel.ok
        assert ben.request_json("GET", path)["status"] == ("paid" if pay.ok else "cancelled")
        paid += 500 * pay.ok
    assert ben.get_balance() == paid


def test_action_by_wrong_party_is_rejected(harness, ada, ben, path):
    third_party = harness.create_user(1000)
    for actor, action in ((ben, "pay"), (ben, "decline"), (ada, "cancel")):
        assert get_outcome(actor.post(f"{path}/{action}")) == "not_your_turn"
        assert get_outcome(third_party.post(f"{path}/{action}")) == "not_found"
    assert ada.request_json("GET", path)["status"] == "pending"


def test_declined_request_cannot_be_paid_or_cancelled(harness, ada, ben, path):
    assert [ada.request_json("POST", f"{path}/decline")["status"] for _ in range(2)] == [
        "declined"
    ] * 2
    assert (
        get_outcome(ada.post(f"{path}/pay"))
        == get_outcome(ben.post(f"{path}/cancel"))
        == "request_not_pending"
    )


def test_declined_request_sends_sms_to_requester(harness, ada, ben, path):
    ada.post(f"{path}/decline")
    assert "declined your request for USD 5.00" in wait_until(lambda: harness.list_sms(ben))[0]


def test_rejected_payment_leaves_request_pending(ada, ben):
    path = f"/v1/requests/{create_request(ben, ada, 40_001).json()['id']}"
    assert get_outcome(ada.post(f"{path}/pay")) == "insufficient_funds"
    assert ada.request_json("GET", path)["status"] == "pending"


def test_overdue_request_reads_as_expired_and_job_stores_it(harness, ada, ben, path):
    harness.run_sql("UPDATE requests SET expires_at = now() WHERE payer_id = %s", ada.id)
    assert get_outcome(ada.post(f"{path}/pay")) == "request_not_pending"
    assert ada.get("/v1/requests", status="pending").json()["data"] == []
    assert len(ada.get("/v1/requests", status="expired").json()["data"]) == 1
    harness.run_job("expire_requests")
    assert harness.run_sql("SELECT status FROM requests WHERE payer_id = %s", ada.id) == [
        ("expired",)
    ]


def test_concurrent_requests_respect_pending_cap_per_pair(harness, ada, ben):
    responses = run_concurrently([lambda: create_request(ben, ada)] * 9)
    assert Counter(map(get_outcome, responses)) == {201: 5, "too_many_requests_pending": 4}
    assert create_request(ben, harness.create_user()).ok


def test_repeated_idempotency_key_creates_one_request(harness, ada, ben):
    assert create_request(ben, ada, key="k").text == create_request(ben, ada, key="k").text
    assert len(ada.request_json("GET", "/v1/requests")["data"]) == 1


def test_invalid_request_is_rejected_and_not_stored(harness, ada, ben):
    assert get_outcome(create_request(ben, ben)) == "self_payment"
    assert get_outcome(create_request(ben, ada, currency="EUR")) == "no_card_in_currency"
    assert (
        get_outcome(create_request(ben, ada, **{"from": harness.generate_phone()}))
        == "recipient_not_found"
    )
    assert get_outcome(create_request(ben, ada, note="\0")) == "invalid_request"
    assert ben.request_json("GET", "/v1/requests")["data"] == []


def test_request_list_filters_persist_across_pages(ada, ben):
    requests = [
        create_request(*pair, n).json() for n, pair in enumerate([(ben, ada), (ada, ben)] * 2, 1)
    ]
    ada.post(f"/v1/requests/{requests[0]['id']}/decline")

    def list_amounts(**query):
        page = ada.request_json("GET", "/v1/requests", params={"limit": 1, **query})
        later_amounts = list_amounts(cursor=page["next_cursor"]) if page["next_cursor"] else []
        return [row["amount_minor"] for row in page["data"]] + later_amounts

    assert list_amounts() == [4, 3, 2, 1]
    assert list_amounts(direction="incoming") == [3, 1]
    assert list_amounts(direction="incoming", status="pending") == [3]


def test_request_list_masks_unknown_requesters_phone(ada, ben, path):
    (request,) = ada.request_json("GET", "/v1/requests")["data"]
    assert request["counterparty"]["phone"] == f"+12*******{ben.phone[-2:]}"
    assert ben.phone not in ada.get("/v1/requests").text


def test_read_request_equals_its_stored_creation_response(ada, ben):
    created_request = create_request(ben, ada, note="Cinema").json()
    request = ben.request_json("GET", f"/v1/requests/{created_request['id']}")
    del request["counterparty"]
    assert request == created_request
