"""The JavaScript `socket.io-client`, as an app would use it."""

import json
import os
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("options", [{"transports": ["websocket"]}, {}])
def test_client_receives_events_until_logout(harness, ada, ben, options):
    environment = {
        "API_URL": harness.stack.api_url,
        "ACCESS_TOKEN": ben.tokens["access_token"],
        "OPTIONS": json.dumps(options),
    }
    command = ["node", Path(__file__).with_name("client.mjs")]
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE) as process:
        events = map(json.loads, process.stdout)
        assert next(events) == ["connect", {"code": "renewed"}]
        receipt = ada.pay(ben, 1250).json()
        name, event = next(events)
        assert (name, event["data"]["transaction_id"]) == ("money.in", receipt["id"])
        ben.request_json("POST", "/v1/auth/logout")
        assert next(events)[0] == "session.ended"
        assert list(events) == [["disconnect", "io server disconnect"]]
    assert process.returncode == 0
