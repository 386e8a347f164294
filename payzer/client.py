"""A small client of the API and the sandbox, for seeding, benchmarks and tests."""

import re
import uuid
from typing import Any

import requests

TIMEOUT_SECONDS = 30


class RequestFailedError(Exception):
    """A request returned an error status."""


class Client:
    """An HTTP client of one server. It sends the access token in `tokens`, if any."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.tokens: dict[str, Any] = {}
        self._session = requests.Session()
        self._session.trust_env = False

    def request(
        self, method: str, path: str, body: object = None, *, key: str | None = None, **options: Any
    ) -> requests.Response:
        """Each POST gets a new `Idempotency-Key` unless `key` gives one."""
        headers = {}
        if self.tokens:
            headers["Authorization"] = f"Bearer {self.tokens['access_token']}"
        if method == "POST":
            headers["Idempotency-Key"] = key or str(uuid.uuid4())
        options = {"timeout": TIMEOUT_SECONDS, **options}
        options["headers"] = headers | options.get("headers", {})
        return self._session.request(method, self.url + path, json=body, **options)

    def request_json(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        """Return the response's JSON body. Raise RequestFailedError for an error status."""
        response = self.request(method, path, body, **options)
        if not response.ok:
            raise RequestFailedError(f"{method} {path}: {response.status_code} {response.text}")
        return response.json() if response.content else None

    def get_code(self, sandbox: Client, phone: str, purpose: str = "sign_in") -> str:
        """Request an OTP for `phone`, and read it from the sandbox's SMS inbox."""
        self.request_json("POST", "/v1/auth/otp", {"phone": phone, "purpose": purpose})
        messages = sandbox.request_json("GET", "/sms", params={"to": phone})["data"]
        return next(
            match[0] for message in messages if (match := re.match(r"\d{6}", message["body"]))
        )

    def sign_up(self, sandbox: Client, phone: str, name: str, pin: str) -> None:
        details = {"phone": phone, "code": self.get_code(sandbox, phone), "name": name, "pin": pin}
        self.tokens = self.request_json("POST", "/v1/auth/signup", details)
