"""Checks authentication and object ownership on every route. A new route fails here until it
declares its access level and, if it takes an id, has an entry in `OWNERSHIP_CASES`."""

import json
import re
import uuid
from string import Template

import pytest

from api_server.app import create_app
from api_server.web.authentication import Access
from shared.context import get_context
from tests.support import funding
from tests.support.harness import PIN, get_outcome

PUBLIC_ROUTES = {
    *(f"GET /validation/{check}" for check in ("api", "db", "redis", "media", "ready")),
    *(f"POST /v1/auth/{step}" for step in ("otp", "otp/check", "signup", "login", "refresh")),
    *("POST /v1/auth/pin-reset", "POST /v1/auth/pin-reset/complete"),
    *(
        f"POST /v1/auth/browser/{step}"
        for step in ("signup", "login", "refresh", "pin-reset/complete")
    ),
    *("POST /v1/webhooks/moov", "POST /v1/webhooks/btcpay"),
    *("GET /v1/rates", "GET /v1/currencies", "GET /v1/config"),
    *("GET /openapi.json", "GET /docs", "GET /docs/{name}", "GET /app/", "GET /app/{name}"),
}
# Any authenticated user may reference another user, and gets their masked profile.
UNOWNED_ID_NAMES = {"person_id"}
# The provider's own id, which has a test of its own below.
PROVIDER_ID_NAMES = {"provider_card_id"}

USD = {"amount_minor": 1, "currency": "USD"}
# A route, then its body or query. Each `{id}` in the path and "$id" in a value is replaced with
# another user's id; "$my_id" is always the caller's own.
OWNERSHIP_CASES = [
    ("GET /v1/cards/{card_id}", {}),
    ("PATCH /v1/cards/{card_id}", {"name": "Mine now", "is_primary": True}),
    ("DELETE /v1/cards/{card_id}", {}),
    ("GET /v1/cards/{card_id}/statements/{month}", {}),
    ("GET /v1/cards/{card_id}/statements/{month}/summary", {}),
    ("POST /v1/cards/{card_id}/forfeit", {"amount_minor": 100}),
    ("GET /v1/transactions", {"card_id": "$card_id"}),
    ("GET /v1/transactions", {"card_id": "$card_id", "q": "1"}),
    ("GET /v1/transactions/{transaction_id}", {}),
    ("POST /v1/transfers", {"to": "$counterparty", **USD, "card_id": "$card_id"}),
    ("POST /v1/transfers", {"to_card_id": "$card_id", **USD}),
    ("POST /v1/transfers", {"quote_id": "$quote_id"}),
    ("POST /v1/transfers/{transaction_id}/refunds", {"amount_minor": 1}),
    ("POST /v1/transfers/$my_transaction_id/refunds", {"amount_minor": 1, "card_id": "$card_id"}),
    ("POST /v1/transfers/$my_transaction_id/refunds", {"quote_id": "$quote_id"}),
    ("GET /v1/requests/{request_id}", {}),
    *(
        (f"POST /v1/requests/{{request_id}}/{action}", {})
        for action in ("pay", "decline", "cancel")
    ),
    ("POST /v1/requests/$my_request_id/pay", {"card_id": "$card_id"}),
    ("POST /v1/requests/$my_request_id/pay", {"quote_id": "$quote_id"}),
    (
        "POST /v1/transfer-batches",
        {"transfers": [{"to": "$counterparty", **USD}], "card_id": "$card_id"},
    ),
    ("POST /v1/quotes", {"to": "$counterparty", **USD, "card_id": "$card_id"}),
    ("POST /v1/quotes", {"to_card_id": "$card_id", **USD}),
    ("POST /v1/quotes", {"request_id": "$request_id"}),
    ("POST /v1/quotes", {"refund_of": "$transaction_id"}),
    ("DELETE /v1/payment-methods/{method_id}/debit-authorization", {}),
    *((f"{method} /v1/payment-methods/{{method_id}}", {}) for method in ("GET", "PATCH", "DELETE")),
    ("POST /v1/payment-methods/{method_id}/verify", {"amounts_minor": [0, 0]}),
    ("POST /v1/payment-methods/{method_id}/micro-deposits", {}),
    ("GET /v1/payment-methods/{method_id}/debit-authorization", {}),
    ("PUT /v1/payment-methods/{method_id}/debit-authorization", {"terms_digest": "0" * 64}),
    ("POST /v1/deposits", {**USD, "card_id": "$card_id"}),
    ("POST /v1/deposits", {**USD, "payment_method_id": "$method_id"}),
    ("GET /v1/deposits/{deposit_id}", {}),
    ("POST /v1/deposits/{deposit_id}/cancel", {}),
    ("POST /v1/withdrawals", {**USD, "pin": PIN, "card_id": "$card_id"}),
    ("POST /v1/withdrawals", {**USD, "pin": PIN, "payment_method_id": "$method_id"}),
    ("GET /v1/withdrawals/{withdrawal_id}", {}),
    ("POST /v1/withdrawals/{withdrawal_id}/cancel", {}),
    ("POST /v1/debts/{debt_id}/repay", {"amount_minor": 1}),
    ("POST /v1/debts/$my_debt_id/repay", {"amount_minor": 1, "card_id": "$card_id"}),
]


def create_resources(harness, user, counterparty):
    """Create one resource of each type that `user` can own, and return their ids."""

    def create_resource(owner, path, body):
        return owner.request_json("POST", path, body)["id"]

    money = {"amount_minor": 100, "currency": "USD"}
    card_id = create_resource(user, "/v1/cards", {})
    create_resource(user, "/v1/transfers", {"to_card_id": card_id, **money})
    return {
        "card_id": card_id,
        "transaction_id": create_resource(counterparty, "/v1/transfers", {"to": user.id, **money}),
        "request_id": create_resource(counterparty, "/v1/requests", {"from": user.id, **money}),
        "quote_id": create_resource(user, "/v1/quotes", {"to": counterparty.id, **USD}),
        "method_id": funding.add_bank_account(user)["id"],
        "deposit_id": funding.create_deposit(user, 100).id,
        "withdrawal_id": funding.create_withdrawal(user, 100).id,
        "debt_id": create_debt(harness, user, counterparty),
    }


def create_debt(harness, user, counterparty):
    """Spend a deposit, and then reverse it."""
    report = "SELECT api.report_funding(%s, 'settled', NULL, 500, %s, NULL, true, NULL, false)"
    deposit = funding.create_deposit(user, 500)
    harness.run_sql(report, deposit.id, 0)
    user.pay(counterparty, user.get_balance())
    harness.run_sql(report, deposit.id, 500)
    harness.credit_test_funds(user, 1000)
    return user.request_json("GET", "/v1/debts")["data"][0]["id"]


@pytest.fixture(autouse=True)
def paused_bank_simulator(harness):
    with funding.pause_bank_simulator(harness):
        yield


@pytest.fixture(scope="module")
def route_table(running_harness):
    """Maps each route, such as "GET /v1/cards/{card_id}", to its access level."""
    app = create_app(get_context().settings)
    return {
        f"{method} {re.sub(r'<(?:\w+:)?(\w+)>', r'{\1}', rule.rule)}": getattr(
            app.view_functions[rule.endpoint], "access", None
        )
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }


def send_case(user, route, payload, values):
    method, path = Template(route.replace("{", "${")).substitute(values).split()
    payload = json.loads(Template(json.dumps(payload)).substitute(values))
    return user.get(path, **payload) if method == "GET" else user.request(method, path, payload)


def is_id(name):
    return name.endswith(("_id", "_of")) and name not in UNOWNED_ID_NAMES | PROVIDER_ID_NAMES


def list_id_parameters(contract, route):
    """The ids in a route's path, query and body, according to the OpenAPI document."""
    method, path = route.split()
    operation = contract["paths"][path][method.lower()]
    names = [
        parameter["name"]
        for parameter in operation.get("parameters", [])
        if parameter["in"] == "query"
    ]
    if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
        schema = contract["components"]["schemas"][body["schema"]["$ref"].rpartition("/")[2]]
        names += schema["properties"]
    in_path = [f"{{{name}}}" for name in re.findall(r"{(\w+)}", path) if is_id(name)]
    return {*in_path, *filter(is_id, names)}


def test_every_route_declares_access_and_only_listed_routes_are_public(route_table):
    assert [route for route, access in route_table.items() if not isinstance(access, Access)] == []
    assert {
        route for route, access in route_table.items() if access is Access.PUBLIC
    } <= PUBLIC_ROUTES


def test_private_routes_reject_missing_token(harness, route_table):
    client = harness.create_client()
    for route in route_table.keys() - PUBLIC_ROUTES:
        method, path = re.sub(r"{\w+}", str(uuid.uuid4()), route).split()
        assert get_outcome(client.request(method, path)) == "unauthenticated", route


def test_private_routes_reject_ended_session(harness, route_table, ada, ben):
    """A route that checks the session in SQL reads its body first, so it needs a valid one."""
    values = create_resources(harness, ada, harness.create_user(1000)) | {
        "counterparty": ben.id,
        "month": "2027-01",
    }
    bodies = dict(reversed(OWNERSHIP_CASES)) | {
        "POST /v1/requests": {"from": "$counterparty", **USD}
    }
    bodies["POST /v1/idempotency-keys/cancel"] = {"key": "k"}
    ada.request_json("POST", "/v1/auth/logout")
    for route in route_table.keys() - PUBLIC_ROUTES:
        response = send_case(ada, route, bodies.get(route, {}), values | {"person_id": ben.id})
        assert get_outcome(response) == "session_ended", route


def test_every_id_parameter_has_ownership_case(harness, route_table):
    covered = set()
    for route, payload in OWNERSHIP_CASES:
        template = re.sub(r"\$my_(\w+)", r"{\1}", route)
        covered |= {(template, name) for name in re.findall(r"{\w+_id}", route)}
        covered |= {(template, name) for name in payload if is_id(name)}
    declared = {
        (route, name)
        for route in route_table.keys() - PUBLIC_ROUTES
        for name in list_id_parameters(harness.contract.document, route)
    }
    assert covered == declared
    path_values = {
        name
        for route in route_table.keys() - PUBLIC_ROUTES
        for name in re.findall(r"{(\w+)}", route)
    }
    assert {name for name in path_values if not is_id(name)} <= {"month", *UNOWNED_ID_NAMES}


def test_other_users_resource_returns_same_404_as_unknown_id(harness, ada):
    caller, counterparty = harness.create_user(1000), harness.create_user(1000)
    other_ids = create_resources(harness, ada, counterparty)
    unknown_ids = {name: str(uuid.uuid4()) for name in other_ids}
    common = {
        "counterparty": counterparty.id,
        "month": ada.list_transactions()[0]["created_at"][:7],
    }

    def build_values(ids, own):
        return common | ids | {f"my_{name}": value for name, value in own.items()}

    def export_user(user):
        return user.request_json("GET", "/v1/users/me/export") | {"exported_at": None}

    own_ids = create_resources(harness, caller, counterparty)
    initial_export = export_user(ada)
    for route, payload in OWNERSHIP_CASES:
        response, unknown_response = (
            send_case(caller, route, payload, build_values(ids, own_ids))
            for ids in (other_ids, unknown_ids)
        )
        assert (response.status_code, response.json()) == (404, unknown_response.json()), (
            route,
            payload,
        )
    assert export_user(ada) == initial_export

    # Control: the same requests find the resources for their owner.
    for route, payload in sorted(OWNERSHIP_CASES, key=lambda case: case[0].startswith("DELETE")):
        response = send_case(ada, route, payload, build_values(other_ids, other_ids))
        assert response.status_code != 404, (route, payload)


def test_other_users_provider_card_cannot_be_added(ada, ben):
    method = {"kind": "card", "provider_card_id": funding.store_card_at_moov(ada)}
    funding.store_card_at_moov(ben)
    assert get_outcome(ben.post("/v1/payment-methods", method)) == "provider_refused"
    assert get_outcome(ada.post("/v1/payment-methods", method)) == 201


def test_lists_contain_no_other_users_resources(harness, route_table, ada, ben):
    counterparty = harness.create_user(1000)
    other_ids = {ada.id, counterparty.id, *create_resources(harness, ada, counterparty).values()}
    ada.request_json("PUT", f"/v1/blocks/{counterparty.id}")
    list_paths = [
        route[4:]
        for route in route_table.keys() - PUBLIC_ROUTES
        if re.fullmatch(r"GET [^{]+", route)
    ]
    response_text = "".join(ben.get(path).text for path in list_paths)
    assert ben.card_id in response_text
    assert [resource_id for resource_id in other_ids if resource_id in response_text] == []
