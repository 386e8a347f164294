"""Data stored by a release opens whole."""

from datetime import datetime

import pyotp
import pytest

from payzer.demo import seed_demo
from tests.support import backoffice
from tests.support.harness import get_outcome
from tests.support.readme import run_readme_walkthrough

# The fixture postpones deadlines, and today's privacy rules decide how a counterparty is shown.
IGNORED_FIELDS = {"expires_at", "ready_at", "counterparty", "next_cursor"}
IGNORED_PATHS = {".ada.blocks.data[0].name", ".ada.blocks.data[0].phone"}


def find_differences(recorded, actual, path=""):
    """Yield each recorded value that `actual` lacks. It may have additional fields."""
    if isinstance(recorded, dict) and isinstance(actual, dict):
        for name in recorded.keys() - IGNORED_FIELDS:
            yield from find_differences(
                recorded[name], actual.get(name, KeyError), f"{path}.{name}"
            )
    elif isinstance(recorded, list) and isinstance(actual, list) and len(recorded) == len(actual):
        for index, pair in enumerate(zip(recorded, actual, strict=True)):
            yield from find_differences(*pair, f"{path}[{index}]")
    elif path.endswith("_at") and isinstance(recorded, str) and isinstance(actual, str):
        if datetime.fromisoformat(recorded) != datetime.fromisoformat(actual):
            yield path, recorded, actual
    elif recorded != actual and path not in IGNORED_PATHS:
        yield path, recorded, actual


@pytest.fixture(scope="module")
def clients(upgraded, recording):
    """A client for each recorded user, by name, in the session that the release created."""
    clients = {}
    for name, user in recording["users"].items():
        clients[name] = client = upgraded.create_client()
        payload = {"refresh_token": user["refresh_token"]}
        client.tokens = client.request_json("POST", "/v1/auth/refresh", payload)
    return clients


@pytest.fixture(scope="module", autouse=True)
def initial_responses(recording, clients):
    """Today's responses to the recorded reads, taken before any test changes the data."""
    return {
        name: {
            path: clients[name].request_json(
                "GET", f"/v1/{path}", params={"limit": 100} if "next_cursor" in response else {}
            )
            for path, response in user["responses"].items()
        }
        for name, user in recording["users"].items()
    }


def test_recorded_reads_return_the_same_data(recording, initial_responses):
    recorded = {name: user["responses"] for name, user in recording["users"].items()}
    assert list(find_differences(recorded, initial_responses)) == []


def test_recorded_idempotency_keys_replay_their_first_response(recording, clients):
    clients_by_id = {user["id"]: clients[name] for name, user in recording["users"].items()}
    for call in recording["idempotent_calls"]:
        client = clients_by_id[call["user_id"]]
        response = client.request_unchecked("POST", call["path"], call["payload"], key=call["key"])
        assert response.headers.get("Idempotent-Replayed") == "true", response.text
        assert response.status_code == call["status"]
        assert {name: response.json()[name] for name in call["response"]} == call["response"]


def test_recorded_idempotency_key_rejects_a_different_payload(recording, clients):
    call = recording["idempotent_calls"][0]
    payload = call["payload"] | {"amount_minor": 1}
    response = clients["ada"].post(call["path"], payload, key=call["key"])
    assert get_outcome(response) == "idempotency_key_reused"


def test_recorded_pin_is_accepted(recording, clients):
    payload = {"pin": recording["users"]["ben"]["pin"]}
    assert clients["ben"].post("/v1/users/me/pin/check", payload).ok


def test_recorded_debt_still_blocks_sending(recording, clients):
    payload = {"to": recording["users"]["ben"]["id"], "amount_minor": 1, "currency": "USD"}
    assert get_outcome(clients["debtor"].post("/v1/transfers", payload)) == "debt_outstanding"


def test_recorded_pending_request_can_be_paid(clients):
    (request,) = clients["ada"].request_json("GET", "/v1/requests", params={"status": "pending"})[
        "data"
    ]
    assert (
        clients["ada"].request_json("POST", f"/v1/requests/{request['id']}/pay")["status"] == "paid"
    )


def test_recorded_pending_deposit_settles(upgraded, clients, tmp_path):
    (deposit,) = clients["ben"].request_json("GET", "/v1/deposits")["data"]
    payment = {"currency": "USD", "amount_minor": 7500, "text": deposit["reference"]}
    upgraded.sandbox.request_json("POST", "/bank/payments", payment)
    statement = upgraded.sandbox.request("GET", "/bank/statement", params={"currency": "USD"})
    (tmp_path / "statement.xml").write_bytes(statement.content)
    result = upgraded.run_cli("bank", "import", tmp_path / "statement.xml")
    assert (
        clients["ben"].request_json("GET", f"/v1/deposits/{deposit['id']}")["status"] == "settled"
    ), result


def test_recorded_statement_is_not_imported_twice(upgraded, recording, tmp_path):
    count_lines = "SELECT count(*) FROM bank_lines WHERE account LIKE '%%77000001'"
    (tmp_path / "statement.xml").write_text(recording["imported_statement"])
    result = upgraded.run_cli("bank", "import", tmp_path / "statement.xml")
    assert result.returncode == 0, result.stderr
    assert upgraded.run_sql(count_lines)[0][0] == 3


def test_recorded_name_is_found_by_todays_search_keys(recording, clients):
    users = clients["ada"].request_json("GET", "/v1/people/search", params={"q": "山田太郎"})[
        "data"
    ]
    assert [user["id"] for user in users] == [recording["users"]["taro"]["id"]]


def test_recorded_staff_can_sign_in(upgraded, recording):
    for member in recording["staff"]:
        visitor = backoffice.BackOfficeClient(upgraded.stack.office_url)
        visitor.authenticator = pyotp.TOTP(member["totp"])
        code = visitor.get_next_code()
        visitor.post("/sign-in", name=member["name"], password=member["password"], code=code)
        assert visitor.is_signed_in()


def test_readme_payment_succeeds(upgraded):
    with seed_demo(upgraded.stack):
        output = run_readme_walkthrough(upgraded.stack.port)
    assert '"type":"transfer"' in output and '"amount_minor":-1250' in output


def test_audit_passes(upgraded):
    result = upgraded.run_cli("audit")
    assert result.returncode == 0, result.stdout + result.stderr
