"""Bodies that are too large, too deep or wrongly framed, at every route that takes JSON."""

import gzip
import re
import uuid

import pytest

from api_server.payments.transfer_batches.routes import BODY_BYTES_MAX as BATCH_BODY_BYTES_MAX
from shared.http import BODY_BYTES_MAX
from tests.support import load_generator
from tests.support.load_generator import MIB, build_bearer_header, build_request_head, send_request

JSON = "Content-Type: application/json"
CHUNKED = "Transfer-Encoding: chunked"
GROWTH_MIB_MAX = 40


def add_content_length(content, *headers):
    return (*headers, f"Content-Length: {len(content)}"), content


def build_nested_body(depth):
    """Nest arrays `depth` deep in each field that routes commonly take."""
    value = "[" * depth + "]" * depth
    names = ("to", "amount_minor", "currency", "note", "name", "phone", "pin", "refresh_token", "?")
    return ("{" + ",".join(f'"{name}":{value}' for name in names) + "}").encode()


# The large ones are never sent in full, so a response shows that the server did not wait.
BODIES = {
    "ten gigabytes": ((f"Content-Length: {10**10}",), b"{", "body_too_large"),
    "a length past 64 bits": ((f"Content-Length: {10**30}",), b"{", "bad_request"),
    "objects nested": (
        *add_content_length(b'{"a":' * 10_000 + b"1" + b"}" * 10_000),
        "malformed_json",
    ),
    "nested as deep as parses": (*add_content_length(build_nested_body(1000)), "invalid_request"),
    "a number of 60,000 digits": (
        *add_content_length(b'{"to":' + b"9" * 60_000 + b"}"),
        "malformed_json",
    ),
    "6,000 unknown fields": (
        *add_content_length(("{" + ",".join(f'"{n}":0' for n in range(6000)) + "}").encode()),
        "invalid_request",
    ),
    "a gzip bomb": (
        *add_content_length(gzip.compress(bytes(50 * MIB)), "Content-Encoding: gzip"),
        "malformed_json",
    ),
    "a chunk size that is no number": ((CHUNKED,), b"-1\r\n{}\r\n0\r\n\r\n", "bad_request"),
    "a chunk size without end": ((CHUNKED,), b"0" * 20_000, "bad_request"),
    "trailers without end": ((CHUNKED,), b"2\r\n{}\r\n0\r\n" + b"A: b\r\n" * 20_000, "bad_request"),
    "a trailer that is no header": ((CHUNKED,), b"2\r\n{}\r\n0\r\n?\r\n\r\n", "bad_request"),
    "two lengths": ((CHUNKED, "Content-Length: 2"), b"{}", "bad_request"),
}


def build_bodies(call):
    """Return BODIES, and those that depend on the size limit of `call`."""
    limit = BATCH_BODY_BYTES_MAX if call == "POST /v1/transfer-batches" else BODY_BYTES_MAX
    return BODIES | {
        "one huge chunk": ((CHUNKED,), b"fffffffff\r\n" + b" " * 2 * limit, "body_too_large"),
        "a million brackets more": (*add_content_length(b"[" * (limit + MIB)), "body_too_large"),
        "nested to the size limit": (*add_content_length(b"[" * limit), "malformed_json"),
    }


@pytest.fixture(scope="module")
def api(running_harness):
    with load_generator.start_monitored_api(running_harness) as api:
        yield api


def list_operations_accepting(contract, media_type):
    return [
        f"{method.upper()} {re.sub(r'{\w+}', str(uuid.uuid4()), path)}"
        for path, item in contract.document["paths"].items()
        for method, operation in item.items()
        if method != "parameters"
        and media_type in operation.get("requestBody", {}).get("content", {})
    ]


def test_malformed_json_bodies_return_error_codes_in_bounded_memory(harness, api, ada, ben):
    calls = list_operations_accepting(harness.contract, "application/json")
    assert {"POST /v1/transfers", "POST /v1/auth/login"} <= set(calls)
    authorization = build_bearer_header(ada.tokens["access_token"])
    with api.assert_memory_growth(GROWTH_MIB_MAX):
        for call in calls:
            for name, (headers, content, error_code) in build_bodies(call).items():
                head = build_request_head(call, authorization, JSON, *headers)
                outcome = send_request(api.port, head + b"\r\n" + content).outcome
                assert outcome == error_code, (call, name)
    assert api.probe_and_pay(ada, ben) == load_generator.ALL_SERVED


def test_oversized_form_returns_413(harness, api, ada):
    part = b'--x\r\nContent-Disposition: form-data; name="a"\r\n\r\n'
    forms = {
        "ten gigabytes": ((f"Content-Length: {10**10}",), part),
        "10,000 parts": add_content_length((part + b"1\r\n") * 10_000 + b"--x--\r\n"),
        "a field of 50 MiB": add_content_length(part + bytes(50 * MIB) + b"\r\n--x--\r\n"),
        "a part's header of 50 MiB": add_content_length(b"--x\r\nA: " + b"b" * 50 * MIB),
        "50 MiB before any part": add_content_length(b"b" * 50 * MIB),
    }
    authorization = build_bearer_header(ada.tokens["access_token"])
    form = "Content-Type: multipart/form-data; boundary=x"
    with api.assert_memory_growth(GROWTH_MIB_MAX):
        outcomes = {
            name: {
                send_request(
                    api.port,
                    build_request_head(call, authorization, form, *headers) + b"\r\n" + content,
                ).outcome
                for call in list_operations_accepting(harness.contract, "multipart/form-data")
            }
            for name, (headers, content) in forms.items()
        }
    assert outcomes == {name: {"body_too_large"} for name in forms}
