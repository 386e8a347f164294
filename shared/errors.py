"""The exception that becomes an error response."""

from http import HTTPStatus
from typing import Any

from shared.error_codes import ErrorCode


class ApiError(Exception):
    """An expected error. `members` extend the problem document; `retry_after_seconds` is also
    sent as `Retry-After`."""

    def __init__(self, code: ErrorCode, detail: str | None = None, **members: Any) -> None:
        self.code = code
        self.status = code.status
        self.detail = detail or code.detail
        self.members = members
        if self.status == HTTPStatus.SERVICE_UNAVAILABLE:
            members.setdefault("retry_after_seconds", 1)
        super().__init__(self.detail)

    def build_problem(self) -> dict[str, Any]:
        """The RFC 9457 document."""
        return {
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "code": self.code,
            "detail": self.detail,
            **self.members,
        }
