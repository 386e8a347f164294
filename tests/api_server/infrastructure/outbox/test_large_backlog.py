from media_socket_server.internal import MESSAGE_BYTES_MAX
from tests.support.harness import wait_until

ROW_COUNT = 50


def test_live_backlog_larger_than_one_message_is_delivered(harness, ada):
    harness.run_sql(
        "INSERT INTO outbox (channel, payload) SELECT 'live', json_build_array(json_build_object("
        "'type', 'test', 'user_id', %s::text, 'data', repeat('x', %s))) "
        "FROM generate_series(1, %s)",
        ada.id,
        MESSAGE_BYTES_MAX // ROW_COUNT + 1,
        ROW_COUNT,
    )
    wait_until(lambda: not harness.run_sql("SELECT 1 FROM outbox WHERE channel = 'live'"))
