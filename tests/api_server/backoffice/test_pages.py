"""Search, the detail pages, the overview and routine actions."""

import re
import uuid

import pytest

from api_server.backoffice.app import create_app
from shared.settings import SettingsStore
from tests.support.backoffice import approve_pending, get_flash_message, get_page_text
from tests.support.harness import get_outcome, wait_until


def test_search_finds_a_user_by_name_phone_or_id(harness, support):
    zoe = harness.create_user(country="GB", name="Zoë Quillfeather-O'Hara")
    national = f"0{zoe.phone[3:7]} {zoe.phone[7:]}"
    for text in (
        *("quillfeather", "  ZOE quill ", "ohara zo"),
        *(zoe.phone, f"0044 {zoe.phone[3:]}", zoe.phone[1:], national),
        *(zoe.id.upper(), zoe.card_id),
    ):
        assert support.get("/search", q=text).url.endswith(f"/users/{zoe.id}"), text


def test_search_with_several_name_matches_lists_them(harness, support):
    surname = f"X{uuid.uuid4().hex}"
    for given_name in ("Ada", "Ben"):
        harness.create_user(name=f"{given_name} {surname}")
    page_text = get_page_text(support.get("/search", q=surname))
    assert "Name Phone Country" in page_text
    assert f"Ada {surname}" in page_text and f"Ben {surname}" in page_text


def test_search_by_phone_prefix_lists_matches(support, ada, ben):
    assert support.get("/search", q=ada.phone[:6]).text.count("/users/") >= 2


@pytest.mark.parametrize("text", ["%", "_", "\\", "", "+", "9" * 100])
def test_search_treats_wildcards_as_literal_text(support, ada, text):
    assert "Nothing matches" in get_page_text(support.get("/search", q=text))


def test_search_with_nul_character_returns_422(support):
    assert support.get("/search", q="a\0").status_code == 422


def test_transaction_page_shows_entries_note_and_refunds(support, ada, ben):
    payment = ada.pay(ben, 1_250, note="<b>Lunch</b>").json()["id"]
    ben.request_json("POST", f"/v1/transfers/{payment}/refunds", {"amount_minor": 250})
    page = support.get("/search", q=payment)
    assert "<b>Lunch" not in page.text
    for expected in (
        "Ada Example Main USD -12.50 USD 387.50 Ben Example Main USD 12.50 USD 12.50",
        *("Note <b>Lunch</b>", "A related refund was posted", "Up to USD 10.00 can go back"),
    ):
        assert expected in get_page_text(page)


def list_transaction_ids(response):
    return re.findall(r'/transactions/([\w-]+)"', response.text)


def test_entry_pagination_has_no_gaps(support, ada, ben):
    payment_ids = [ada.pay(ben, 1).json()["id"] for _ in range(52)]
    first = support.get(f"/users/{ben.id}")
    second = support.get(f"/users/{ben.id}" + re.search(r'href="(\?before=\d+)"', first.text)[1])
    assert list_transaction_ids(first) + list_transaction_ids(second) == payment_ids[::-1]


def test_sms_reference_filters_entries(support, ada, ben):
    payment_ids = [ada.pay(ben, 1).json()["id"] for _ in range(2)]
    response = support.get(f"/users/{ben.id}", reference=f"Ref {payment_ids[0][-8:].upper()}.")
    assert list_transaction_ids(response) == payment_ids[:1]


def test_search_by_payment_reference_opens_the_transaction(support, ada, ben):
    payment = ada.pay(ben, 1).json()
    response = support.get("/search", q=f"Ref {payment['id'][-8:].upper()}.")
    assert response.url.endswith(f"/transactions/{payment['id']}")


def test_search_by_request_reference_lists_the_pending_request(support, ada, ben):
    body = {"from": ada.phone, "amount_minor": 700, "currency": "USD"}
    reference = ben.request_json("POST", "/v1/requests", body)["id"][-8:].upper()
    page_text = get_page_text(support.get("/search", q=reference))
    assert f"{reference} Money request Ben Example USD 7.00 Pending" in page_text


def test_sign_in_page_shows_the_operators_brand(harness):
    brand = {"PAYZER_BRAND_NAME": "Acme <Pay>", "PAYZER_BRAND_COLOR": "#7a1fa2"}
    client = create_app(SettingsStore(harness.stack.environment | brand)).test_client()
    page = client.get("/sign-in").text
    assert "Acme &lt;Pay&gt;" in page and "Payzer" not in page
    assert "--accent:" in client.get("/brand.css").text
    assert client.get(re.search(r'<img src="([^"]+)"', page)[1]).mimetype == "image/png"


def test_freeze_without_reason_is_rejected(support, ada, ben):
    response = support.submit_action(f"/users/{ada.id}", "freeze", direction="outgoing", reason=" ")
    assert get_flash_message(response) == "Reason: This is required."
    assert ada.pay(ben, 200).ok


def test_incoming_freeze_blocks_only_incoming_payments(support, ada, ben):
    page = support.submit_action(
        f"/users/{ada.id}", "freeze", direction="incoming", reason="Court order"
    )
    assert f"{support.name}: Freeze Reason: Court order" in get_page_text(page)
    assert get_outcome(ada.pay(ben, 1)) == 201
    assert get_outcome(ben.pay(ada, 1)) == "recipient_unavailable"


def test_unfreeze_applies_only_after_approval(harness, support, ada, ben):
    path = f"/users/{ben.id}"
    support.submit_action(path, "freeze", direction="incoming", reason="Court order")
    proposal = support.submit_action(path, "unfreeze", direction="incoming", reason="Lifted")
    assert get_outcome(ada.pay(ben, 1)) == "recipient_unavailable"
    approve_pending(harness, proposal)
    assert ada.pay(ben, 1).ok


def test_freeze_command_freezes_both_directions_and_is_logged(harness, support, ada, ben):
    harness.run_cli("freezes", "add", ada.phone, "--reason", "Stolen phone", check=True)
    assert get_outcome(ada.pay(ben, 1)) == "account_frozen"
    assert ada.request_json("GET", "/v1/limits")["incoming_frozen"]
    assert "(command line): Freeze Reason: Stolen phone" in get_page_text(
        support.get(f"/users/{ada.id}")
    )


def test_tier_applies_only_after_approval(harness, support, ada):
    proposal = support.submit_action(
        f"/users/{ada.id}", "set_tier", tier="verified", reason="Passport seen"
    )
    assert ada.request_json("GET", "/v1/limits")["tier"] == "unverified"
    approve_pending(harness, proposal)
    assert ada.request_json("GET", "/v1/limits")["tier"] == "verified"


def post_with_reset_code(harness, user, path, **body):
    client = harness.create_client()
    code = client.get_code(harness.sandbox, user.phone, "pin_reset")
    return client.post(path, {"phone": user.phone, "code": code, **body})


def start_pin_reset(harness, member, user):
    """Return the hidden fields of the reset's form on the PIN resets page."""
    assert post_with_reset_code(harness, user, "/v1/auth/pin-reset").ok
    pattern = rf'value="{user.id}" />\s*<input type="hidden" name="reset_id" value="([\w-]+)"'
    return {"user_id": user.id, "reset_id": re.search(pattern, member.get("/pin-resets").text)[1]}


def propose_reset_approval(member, form):
    return member.submit_action("/pin-resets", "approve_pin_reset", reason="Video call", **form)


def test_stale_form_does_not_approve_a_later_pin_reset(harness, support, ada):
    stale_form = start_pin_reset(harness, support, ada)
    rejection = support.submit_action("/pin-resets", "reject_pin_reset", **stale_form)
    assert "Rejected" in get_flash_message(rejection)
    start_pin_reset(harness, support, ada)
    assert "no longer under way" in get_flash_message(propose_reset_approval(support, stale_form))


def test_approved_pin_reset_can_be_completed(harness, support, ada):
    approve_pending(
        harness, propose_reset_approval(support, start_pin_reset(harness, support, ada))
    )
    assert f"approved by {support.name} and " in get_page_text(support.get("/pin-resets"))
    harness.run_sql("UPDATE pin_resets SET ready_at = now() WHERE user_id = %s", ada.id)
    assert post_with_reset_code(harness, ada, "/v1/auth/pin-reset/complete", new_pin="908172").ok


def test_retried_sms_is_sent_once(harness, support, ada, ben):
    ben.request_json("PATCH", "/v1/users/me", {"sms_receipts": False})
    ada.pay(ben, 725)
    (failed,) = harness.run_sql(
        "INSERT INTO outbox (channel, user_id, topic, payload, attempts, failed_at, last_error) "
        "VALUES ('sms', %s, 'receipt', '{\"sequence\": 1}', 1, now(), 'Twilio said no') "
        "RETURNING id",
        ben.id,
    )
    assert f"{ben.phone} Payment receipt It could not be sent: Twilio said no" in get_page_text(
        support.get("/sms")
    )
    assert support.submit_action("/sms", "retry_sms", sms_id=failed.id).ok
    assert "You received USD 7.25" in wait_until(lambda: harness.list_sms(ben))[0]
    assert "already queued" in get_flash_message(
        support.submit_action("/sms", "retry_sms", sms_id=failed.id)
    )


def test_kill_switch_blocks_payments_until_resumed(harness, finance, ada, ben):
    finance.submit_action("/switches", "stop", switch="payments", reason="Incident")
    try:
        assert get_outcome(ada.pay(ben, 1)) == "payments_stopped"
        assert "Kill switches are set : payments" in get_page_text(finance.get("/"))
    finally:
        approve_pending(
            harness, finance.submit_action("/switches", "resume", switch="payments", reason="Over")
        )
    assert ada.pay(ben, 1).ok


def get_monthly_volume(member):
    """Return the overview's 30-day amount in cents, and its payment count."""
    match = re.search(r"30 days USD ([\d,]+)\.(\d\d) ([\d,]+) pay", get_page_text(member.get("/")))
    dollars, cents, payment_count = (int(group.replace(",", "")) for group in match.groups())
    return dollars * 100 + cents, payment_count


def test_overview_volume_includes_a_new_payment(support, ada, ben):
    amount_minor, payment_count = get_monthly_volume(support)
    ada.pay(ben, 1_234)
    assert get_monthly_volume(support) == (amount_minor + 1_234, payment_count + 1)


def test_overview_shows_the_last_audit(harness, support):
    harness.run_job("audit_books")
    assert "Last ledger audit Passed" in get_page_text(support.get("/"))


def test_overview_shows_customer_balances_by_currency(harness, support, ada):
    harness.run_job("report_positions")
    ((dollars,),) = harness.run_sql(
        "SELECT sum(balance_minor) / 100 FROM cards WHERE currency = 'USD'"
    )
    assert f"USD USD {dollars:,.2f}" in get_page_text(support.get("/"))


def test_overview_shows_the_sealed_transaction_count(harness, support, ada):
    ((count_before,),) = harness.run_sql("SELECT count(*) FROM transactions")
    harness.run_job("seal_ledger")
    match = re.search(r"Sealed ledger ([\d,]+) transaction", get_page_text(support.get("/")))
    ((count_after,),) = harness.run_sql("SELECT count(*) FROM transactions")
    assert count_before <= int(match[1].replace(",", "")) <= count_after
