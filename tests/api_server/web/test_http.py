import json
import socket

import pytest

from tests.support.harness import get_outcome, wait_until

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("method", "path", "options", "error_code"),
    [
        ("GET", "/nowhere", {}, "not_found"),
        ("GET", "/v1/transactions/1", {}, "not_found"),
        ("DELETE", "/v1/transfers", {}, "method_not_allowed"),
        ("POST", "/v1/transfers", {"data": "{", "headers": JSON}, "malformed_json"),
        ("POST", "/v1/transfers", {"data": b'{"note": "\xff"}', "headers": JSON}, "malformed_json"),
        (
            "POST",
            "/v1/transfers",
            {"data": '{"note": "\\ud800"}', "headers": JSON},
            "malformed_json",
        ),
        (
            "POST",
            "/v1/transfers",
            {"data": "[" * 30_000 + "]" * 30_000, "headers": JSON},
            "malformed_json",
        ),
        ("POST", "/v1/transfers", {"data": "[]", "headers": JSON}, "invalid_request"),
        ("POST", "/v1/transfers", {"data": {"to": "x"}}, "unsupported_media_type"),
        ("POST", "/v1/transfers", {"data": " " * 65_537, "headers": JSON}, "body_too_large"),
        (
            "POST",
            "/v1/transfers",
            {"data": iter([b"{}" + b" " * 70_000]), "headers": JSON},
            "body_too_large",
        ),
        ("GET", "/v1/cards", {"headers": {"X-Long": "x" * 20_000}}, "bad_request"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_request_returns_problem_document(ben, method, path, options, error_code):
    response = ben.request(method, path, **options)
    assert (get_outcome(response), response.headers["Content-Type"]) == (
        error_code,
        "application/problem+json",
    )
    assert response.json()["detail"]


def test_non_http_bytes_return_problem_document(harness):
    with socket.create_connection(("127.0.0.1", harness.stack.port)) as connection:
        connection.sendall(b"\x16\x03nonsense\r\n\r\n")
        assert b'"code":"bad_request"' in connection.recv(4096)


def test_responses_have_security_headers_and_no_cors_headers(harness):
    for url in (harness.stack.api_url, harness.stack.media_url):
        response = harness.create_client(url).request(
            "GET", "/validation/api", headers={"Origin": "https://example.org"}
        )
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert response.headers["Cache-Control"] == "no-store"
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "Access-Control-Allow-Origin" not in response.headers


def test_request_log_has_id_and_omits_query(harness, ada):
    response = ada.get("/v1/transactions", **{"with": ada.phone})
    request_id = response.headers["X-Request-Id"]
    log = harness.stack.logs / "api.log"
    (line,) = wait_until(
        lambda: [line for line in log.read_text().splitlines() if request_id in line]
    )
    assert json.loads(line).items() >= {"route": "/v1/transactions", "status": 200}.items()
    assert ada.phone[1:] not in line


def test_swagger_ui_loads_only_local_assets(harness):
    assert harness.contract.document["openapi"].startswith("3.1")
    client = harness.create_client()
    page = client.get("/docs").text
    assert "//" not in page
    for asset in ("swagger-ui.css", "swagger-ui-bundle.js", "start.js"):
        assert asset in page and client.get(f"/docs/{asset}").ok


def test_services_log_only_json(harness):
    """Anything else is a library's warning, such as gevent's that ssl was imported too early."""
    for service in ("api", "worker", "media", "office"):
        lines = (harness.stack.logs / f"{service}.log").read_text().splitlines()
        assert [line for line in lines if not line.startswith('{"time":')] == []
