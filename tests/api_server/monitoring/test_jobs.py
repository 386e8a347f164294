def insert_failed_sms(harness, user, days_ago):
    return harness.run_sql(
        "INSERT INTO outbox (channel, user_id, topic, payload, failed_at) VALUES "
        "('sms', %s, 'receipt', '{\"sequence\": 1}', now() - %s * interval '1 day') RETURNING id",
        *(user.id, days_ago),
    )[0].id


def is_failed(harness, sms_id):
    return bool(
        harness.run_sql("SELECT 1 FROM outbox WHERE id = %s AND failed_at IS NOT NULL", sms_id)
    )


def test_failed_rows_are_pruned_after_30_days(harness, ada):
    sms_ids = [insert_failed_sms(harness, ada, days_ago) for days_ago in (31, 29)]
    harness.run_job("prune_failed_outbox_rows")
    assert [is_failed(harness, sms_id) for sms_id in sms_ids] == [False, True]


def test_sms_retry_command_requeues_a_failed_row(harness, ada):
    sms_id = insert_failed_sms(harness, ada, 29)
    harness.run_sql("UPDATE outbox SET user_id = NULL WHERE id = %s", sms_id)
    assert "Queued again: 1." in harness.run_cli("sms", "retry", str(sms_id).upper()).stdout
    assert not is_failed(harness, sms_id)
