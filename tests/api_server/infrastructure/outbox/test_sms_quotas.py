"""SMS priority and per-user quotas."""

import json

from tests.support.harness import wait_until
from tests.support.twilio import list_outbox_rows

QUOTA = 10


def wait_until_sent(harness, user):
    wait_until(lambda: not list_outbox_rows(harness, user))
    return harness.list_sms(user)


def expire_quota_windows(harness, user):
    harness.run_sql("UPDATE sms_quotas SET window_ends_at = now() WHERE user_id = %s", user.id)


def send_cents(payer, payee, count):
    for _ in range(count):
        assert payer.pay(payee, 1).ok


def enqueue_security_sms(harness, user, reference, topic="pin.changed", phone=None):
    data = json.dumps({"id": f"{reference:08}"})
    harness.run_sql("SELECT api.enqueue_security_sms(%s, %s, %s, %s)", user.id, topic, data, phone)


def test_receipts_over_the_quota_become_one_summary(harness, ada, ben):
    send_cents(ada, ben, QUOTA + 3)
    assert len(wait_until_sent(harness, ben)) == QUOTA
    expire_quota_windows(harness, ben)
    wait_until(lambda: len(harness.list_sms(ben)) > QUOTA)
    summary, *receipts = wait_until_sent(harness, ben)
    assert "3 more payments into your account." in summary
    assert len(receipts) == QUOTA


def test_window_within_the_quota_ends_without_a_summary(harness, ada, ben):
    send_cents(ada, ben, 1)
    wait_until_sent(harness, ben)
    expire_quota_windows(harness, ben)
    wait_until(lambda: not harness.run_sql("SELECT 1 FROM sms_quotas WHERE user_id = %s", ben.id))
    assert len(wait_until_sent(harness, ben)) == 1


def test_incoming_flood_does_not_suppress_an_outgoing_receipt(harness, ada, ben):
    send_cents(ada, ben, QUOTA + 1)
    wait_until_sent(harness, ben)
    send_cents(ben, ada, 1)
    assert "You sent USD 0.01" in wait_until_sent(harness, ben)[0]


def test_newest_security_sms_over_the_quota_is_sent_when_the_window_ends(harness, ben):
    for reference in range(1, QUOTA + 4):
        enqueue_security_sms(harness, ben, reference)
    assert len(wait_until_sent(harness, ben)) == QUOTA
    expire_quota_windows(harness, ben)
    wait_until(lambda: len(harness.list_sms(ben)) > QUOTA)
    assert wait_until_sent(harness, ben)[0].endswith(f"Ref {QUOTA + 3:08}.")


def test_security_sms_goes_to_the_given_phone(harness, ada, ben):
    enqueue_security_sms(harness, ada, 1, phone=ben.phone)
    assert (wait_until_sent(harness, ada), len(harness.list_sms(ben))) == ([], 1)


def test_security_sms_is_claimed_before_an_older_backlog(harness, ada, ben):
    # The transaction hides its rows from the relay, and is rolled back.
    with harness.stack.connect_as_owner() as owner, owner.transaction(force_rollback=True):
        owner.execute(
            """INSERT INTO outbox (channel, user_id, topic, payload, due_at, is_security)
            SELECT 'sms', %s::uuid, 'debt.repaid', '{}'::json, now() - interval '2 days', false
            FROM generate_series(1, 2000)
            UNION ALL SELECT 'sms', %s, 'pin.changed', '{}', now() - interval '1 day', true""",
            (ada.id, ben.id),
        )
        claimed = owner.execute("SELECT topic FROM api.claim_outbox('{sms}', '{1}', '{40}', 10)")
        assert claimed.fetchall() == [("pin.changed",)]
