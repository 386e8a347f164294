"""Staff members and their invitations. An invitation lets its holder enroll a password and an
authenticator, which a second person must approve."""

import re
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import psycopg
from sqlalchemy import exists, func, select

from api_server.identity.staff import queries
from api_server.identity.staff.settings import OfficeSettings, derive_key
from api_server.identity.staff.tables import staff, staff_enrollments
from api_server.infrastructure.database.records import select_records
from shared.context import get_settings
from shared.error_codes import ErrorCode
from shared.errors import ApiError

ROLES = ("support", "finance", "admin")


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    role: str
    totp_salt: str
    has_password: bool
    is_enrolled: bool
    disabled_at: datetime | None
    suspended_until: datetime | None

    @property
    def status(self) -> str:
        if self.disabled_at:
            return "disabled"
        if self.suspended_until:
            return "suspended"
        if self.has_password:
            return "active"
        return "awaiting approval" if self.is_enrolled else "invited"


def parse_staff_name(raw_name: str) -> str:
    name = raw_name.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9._@+-]{0,63}", name):
        raise ApiError(
            ErrorCode.INVALID_REQUEST,
            "A staff name is up to 64 letters, digits and . _ @ + -, with no spaces.",
        )
    return name


def list_staff() -> list[Member]:
    is_enrolled = exists(select(staff_enrollments).where(staff_enrollments.c.name == staff.c.name))
    suspension_end = func.office.get_suspension_end(staff.c.name)
    query = select(staff, is_enrolled.label("is_enrolled"), suspension_end.label("suspended_until"))
    return select_records(Member, query.order_by(staff.c.disabled_at.is_not(None), staff.c.name))


def create_invitation(name: str, role: str | None, session: bytes | None = None) -> str:
    """Return a link for a new member with `role`, or for an existing one if `role` is None.

    `session` is the inviting admin's, or None on the command line.
    """
    link, digest = _generate_link()
    queries.invite_staff(name, role, digest, session)
    return link


def create_recovery_invitation(owner: psycopg.Connection[Any], name: str, role: str | None) -> str:
    """Like `create_invitation`, but needs no approval. Only the schema's `owner` may call it."""
    link, digest = _generate_link()
    queries.create_recovery_invitation(owner, name, role, digest)
    return link


def _generate_link() -> tuple[str, bytes]:
    """Return an invitation link and the digest of its token."""
    token = secrets.token_urlsafe(32)
    link = f"{get_settings(OfficeSettings).base_url}/join/{token}"
    return link, derive_key("invitation", token)
