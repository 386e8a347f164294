"""HttpOnly, SameSite cookies for a page on the API's own origin."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from flask import Response, after_this_request, request


@dataclass(frozen=True, slots=True)
class Cookie:
    name: str
    # Applies on loopback HTTP only. Elsewhere the `__Host-` prefix requires the path `/`.
    loopback_path: str

    def read_value(self) -> str:
        return request.cookies.get(self._build_attributes()["key"], "")

    def write_value(self, value: str, max_age: timedelta) -> None:
        @after_this_request
        def set_cookie(response: Response) -> Response:
            response.set_cookie(
                value=value,
                max_age=max_age,
                httponly=True,
                samesite="Strict",
                **self._build_attributes(),
            )
            return response

    def _build_attributes(self) -> dict[str, Any]:
        url = urlsplit(request.host_url)
        if url.scheme == "http" and url.hostname in ("127.0.0.1", "localhost", "::1"):
            # Cookies ignore ports, so sandboxes that run side by side each need their own name.
            return {"key": f"{self.name}_{url.port}", "path": self.loopback_path}
        # With this prefix, no sibling host can set the cookie.
        return {"key": f"__Host-{self.name}", "path": "/", "secure": True}
