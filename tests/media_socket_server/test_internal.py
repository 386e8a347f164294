import pytest
import socketio
import websocket

from tests.support.harness import get_outcome, wait_until


@pytest.fixture
def url(harness):
    return harness.stack.environment["PAYZER_MEDIA_URLS"]


@pytest.mark.parametrize("auth", [None, {"secret": "wrong"}, {"secret": ["x"]}, "secret"])
def test_socket_without_service_secret_is_rejected(url, auth):
    with pytest.raises(socketio.exceptions.ConnectionError):
        socketio.Client().connect(url, auth=auth, transports=["websocket"])


@pytest.fixture
def otp_payload(harness):
    return {"to": harness.generate_phone(), "body": "x", "validity_seconds": 9}


def test_request_without_service_secret_returns_401(harness, url, otp_payload):
    assert (
        get_outcome(harness.create_client(url).post("/internal/codes", otp_payload))
        == "unauthenticated"
    )


def test_internal_route_on_public_listener_returns_404(harness, otp_payload):
    headers = {"Authorization": f"Bearer {harness.stack.environment['PAYZER_SERVICE_SECRET']}"}
    public = harness.create_client(harness.stack.media_url)
    assert get_outcome(public.post("/internal/codes", otp_payload, headers=headers)) == "not_found"


def test_malformed_and_unauthenticated_frames_are_ignored(harness, url, ada, ben):
    forged = (
        f'42["sms", {{"id": "1", "to": "{ben.phone}", "body": "Payzer: forged", "repeat": false}}]'
    )
    for frame in (forged, "4\x00", "42{", "451-[", "9" * 5000):
        transport = websocket.create_connection(
            f"{url.replace('http', 'ws')}/socket.io/?EIO=4&transport=websocket"
        )
        transport.send(frame)
        transport.send_binary(b"\xff\x00")
        transport.shutdown()
    ada.pay(ben, 1)
    (text,) = wait_until(lambda: harness.list_sms(ben))
    assert "You received" in text
