"""Typed wrappers of the SQL functions in `db/functions/staff/`. `session` is a session digest."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import psycopg

from api_server.infrastructure import database
from api_server.infrastructure.database.functions import fetch_record, fetch_records, fetch_value


@dataclass(frozen=True, slots=True)
class SessionMember:
    name: str
    role: str


@dataclass(frozen=True, slots=True)
class ProposalPreview:
    summary: str
    user_id: str | None
    amount_minor: int | None
    currency: str | None


@dataclass(frozen=True, slots=True)
class Approval:
    """`result` is the JSON value that the kind's apply function returned."""

    is_applied: bool
    result: object


def get_password_salt(name: str) -> str | None:
    salt: str | None = fetch_value("office.get_password_salt", name=name)
    return salt


def start_session(
    name: str, password_hash: str, totp_step: int | None, session: bytes
) -> str | None:
    """Return None on success, the wrong credential (`password` or `code`), or `suspended`."""
    wrong_credential: str | None = fetch_value(
        "office.start_session",
        name=name,
        password_hash=password_hash,
        totp_step=totp_step,
        session=session,
    )
    return wrong_credential


def refresh_session(session: bytes) -> SessionMember | None:
    return next(iter(fetch_records(SessionMember, "office.refresh_session", session=session)), None)


def end_session(session: bytes) -> None:
    fetch_value("office.end_session", session=session)


def invite_staff(name: str, role: str | None, invitation: bytes, session: bytes | None) -> None:
    fetch_value("office.invite_staff", name=name, role=role, invitation=invitation, session=session)


def create_recovery_invitation(
    owner: psycopg.Connection[Any], name: str, role: str | None, invitation: bytes
) -> None:
    try:
        owner.execute(
            "SELECT core.create_invitation(%s, %s, %s, NULL, true)", (name, role, invitation)
        )
    except psycopg.Error as error:
        raise database.translate_database_error(error, connection_lost=False) or error from None


def suspend_staff(name: str, reason: str, session: bytes) -> datetime:
    """Return the time at which the suspension ends."""
    ends_at: datetime = fetch_value(
        "office.suspend_staff", name=name, reason=reason, session=session
    )
    return ends_at


def get_invitee_name(invitation: bytes) -> str | None:
    name: str | None = fetch_value("office.get_invitee_name", invitation=invitation)
    return name


def accept_invitation(
    *,
    invitation: bytes,
    password_hash: str,
    totp_salt: str,
    totp_step: int,
    verification_code: str,
    session: bytes,
    attempt_digests: list[bytes],
) -> bool:
    """Return whether the member is now active, and so whether `session` was started."""
    is_active: bool = fetch_value(
        "office.accept_invitation",
        invitation=invitation,
        password_hash=password_hash,
        totp_salt=totp_salt,
        totp_step=totp_step,
        verification_code=verification_code,
        session=session,
        attempt_digests=attempt_digests,
    )
    return is_active


def preview_proposal(kind: str, payload: Mapping[str, object]) -> ProposalPreview:
    payload_json = database.encode_json(dict(payload))
    return fetch_record(ProposalPreview, "office.preview_proposal", kind=kind, payload=payload_json)


def create_proposal(
    proposal_id: str,
    kind: str,
    payload: Mapping[str, object],
    reason: str,
    *,
    session: bytes | None,
    command_line_actor: str | None,
) -> None:
    fetch_value(
        "office.create_proposal",
        id=proposal_id,
        kind=kind,
        payload=database.encode_json(dict(payload)),
        reason=reason,
        session=session,
        command_line_actor=command_line_actor,
    )


def approve_proposal(proposal_id: str, session: bytes, verification_code: str) -> Approval:
    return fetch_record(
        Approval,
        "office.approve_proposal",
        id=proposal_id,
        session=session,
        verification_code=verification_code,
    )


def reject_proposal(proposal_id: str, session: bytes) -> None:
    fetch_value("office.reject_proposal", id=proposal_id, session=session)


def get_reversible_amount(transaction_id: str) -> int | None:
    """Return 0 or None unless the transaction is a payment that can still be reversed."""
    amount_minor: int | None = fetch_value(
        "office.get_reversible_amount", transaction_id=transaction_id
    )
    return amount_minor


def get_payee_balance(transaction_id: str) -> int:
    """Return the balance of the card that a reversal of the payment would debit."""
    return int(fetch_value("office.get_payee_balance", transaction_id=transaction_id))


def freeze_user(user_id: str, direction: str) -> None:
    fetch_value("office.freeze_user", user_id=user_id, direction=direction)


def reject_rename(request_id: str) -> None:
    fetch_value("office.reject_rename", request_id=request_id)


def propose_correction(
    correction_id: str,
    session: bytes,
    reason: str,
    amount_minor: int,
    *,
    card_id: str | None = None,
    original_id: str | None = None,
) -> None:
    fetch_value(
        "office.propose_correction",
        id=correction_id,
        session=session,
        reason=reason,
        amount_minor=amount_minor,
        card_id=card_id,
        original_id=original_id,
    )


def start_demo_session(suffix: str, role: str, password_hash: str, session: bytes) -> None:
    fetch_value(
        "office.start_demo_session",
        suffix=suffix,
        role=role,
        password_hash=password_hash,
        session=session,
    )
