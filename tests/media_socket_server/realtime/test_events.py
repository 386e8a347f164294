"""A socket receives its own user's events until its session ends."""

import pytest

from tests.support.harness import PIN, wait_until
from tests.support.socket_client import ConnectionRejectedError, SocketClient, create_ticket


def create_new_session(harness, user):
    """Return a client for `user` with a new session."""
    device = user.clone_for_url(user.url)
    credentials = {"phone": user.phone, "code": device.get_code(harness.sandbox, user.phone)}
    device.tokens = device.request_json("POST", "/v1/auth/login", credentials | {"pin": PIN})
    return device


@pytest.mark.parametrize("transport", ["websocket", "polling"])
def test_payment_emits_one_event_to_each_party(ada, ben, transport):
    with (
        SocketClient.connect_user(ada) as payer,
        SocketClient.connect_user(ben, transports=[transport]) as payee,
    ):
        receipt = ada.pay(ben, 1250).json()
        assert payer.wait_for_events("money.out")["balance_after_minor"] == 38_750
        assert payee.wait_for_events("money.in") == {
            "transaction_id": receipt["id"],
            "type": "transfer",
            "sequence": 1,
            "card_id": ben.card_id,
            "amount_minor": 1250,
            "currency": "USD",
            "balance_after_minor": 1250,
        }
        assert [set(event) for event in payee.events] == [{"id", "type", "data"}]
        assert {event["data"]["card_id"] for event in payer.events} == {ada.card_id}


def test_money_request_emits_event_to_payer(ada, ben):
    with SocketClient.connect_user(ada) as socket:
        order = {"from": ada.phone, "amount_minor": 500, "currency": "USD"}
        money_request = ben.request_json("POST", "/v1/requests", order)
        assert socket.wait_for_events("request.created")["id"] == money_request["id"]


def test_unknown_event_type_is_forwarded(harness, ada):
    with SocketClient.connect_user(ada) as socket:
        harness.run_sql("SELECT api.enqueue_event(%s, 'brand.new', %s)", ada.id, '{"text": "é"}')
        assert socket.wait_for_events("brand.new") == {"text": "é"}


def test_logout_closes_socket_and_invalidates_tickets(harness, ben):
    unused_ticket = create_ticket(ben)
    with SocketClient.connect_user(ben) as socket:
        ben.request_json("POST", "/v1/auth/logout")
        socket.wait_until_closed()
    with pytest.raises(ConnectionRejectedError, match="session_ended"):
        SocketClient(harness.stack.media_url, {"ticket": unused_ticket})
    assert ben.post("/v1/live/tickets").json()["code"] == "session_ended"


def test_old_session_end_does_not_affect_new_session_socket(harness, ada, ben):
    ((old_session,),) = harness.run_sql("SELECT id::text FROM sessions WHERE user_id = %s", ben.id)
    with (
        SocketClient.connect_user(ben) as old_socket,
        SocketClient.connect_user(create_new_session(harness, ben)) as new_socket,
    ):
        old_socket.wait_until_closed()
        data = f'{{"session_id": "{old_session}"}}'
        harness.run_sql("SELECT api.enqueue_event(%s, 'session.ended', %s)", ben.id, data)
        ada.pay(ben, 100)
        new_socket.wait_for_events("money.in")
        assert [event["type"] for event in new_socket.events] == ["money.in"]
        assert "money.in" not in [event["type"] for event in old_socket.events]


def test_transactions_after_last_sequence_include_missed_events(ada, ben):
    with SocketClient.connect_user(ben) as socket:
        ada.pay(ben, 1)
        last_sequence = socket.wait_for_events("money.in")["sequence"]
    ada.pay(ben, 2)
    ada.pay(ben, 3)
    assert [item["amount_minor"] for item in ben.list_transactions(after=last_sequence)] == [3, 2]


def test_connection_from_api_origin_is_accepted(harness, ada, ben):
    with SocketClient.connect_user(ben, headers={"Origin": harness.stack.api_url}) as socket:
        ada.pay(ben, 100)
        assert wait_until(lambda: socket.events)


def test_old_socket_gets_no_later_event_while_session_ended_is_delayed(harness, ada, ben):
    with SocketClient.connect_user(ben) as old_socket:
        with harness.stack.connect_as_owner() as owner:
            # With triggers off, no session.ended event is written.
            owner.execute("SET session_replication_role = replica")
            delete_session = "DELETE FROM sessions WHERE user_id = %s RETURNING id::text"
            (session_id,) = owner.execute(delete_session, (ben.id,)).fetchone()
        with SocketClient.connect_user(create_new_session(harness, ben)) as new_socket:
            ada.pay(ben, 1)
            harness.run_sql("SELECT api.enqueue_event(%s, 'pin.changed', '{}')", ben.id)
            new_socket.wait_for_events("money.in")
            new_socket.wait_for_events("pin.changed")
        data = f'{{"session_id": "{session_id}"}}'
        harness.run_sql("SELECT api.enqueue_event(%s, 'session.ended', %s)", ben.id, data)
        old_socket.wait_for_events("session.ended")
        assert [event["type"] for event in old_socket.events] == ["session.ended"]
