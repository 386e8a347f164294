"""Joining, signing in and signing out: the only pages that need no session."""

import secrets
from collections.abc import Callable

import segno
from flask import flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from api_server.identity.staff import audit_log, credentials
from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.rate_limits import get_client_address


def sign_in() -> ResponseReturnValue:
    name, password, code = (request.form.get(field, "") for field in ("name", "password", "code"))
    return _handle_login_form(
        lambda: {"token": credentials.sign_in(name, password, code, get_client_address())},
        "sign_in.html",
    )


def accept_invitation(token: str) -> ResponseReturnValue:
    name = credentials.get_invitee_name(token)
    # Per browser, so that someone else who opens the link does not learn the authenticator key.
    totp_salt = session.setdefault("totp_salt", secrets.token_hex(16))
    authenticator = credentials.build_authenticator(name, totp_salt)

    def enroll_credentials() -> dict[str, str | None]:
        password, repeated_password, code = (
            request.form.get(field, "") for field in ("password", "again", "code")
        )
        if password != repeated_password:
            raise ApiError(ErrorCode.INVALID_REQUEST, "The two passwords differ.")
        enrollment = credentials.accept_invitation(
            token, password, totp_salt, code, get_client_address()
        )
        return {
            "token": enrollment.session_token or "",
            "verification_code": enrollment.verification_code,
        }

    qr_code = segno.make(authenticator.provisioning_uri()).svg_data_uri(scale=4, light="white")
    return _handle_login_form(
        enroll_credentials, "join.html", name=name, key=authenticator.secret, qr_code=qr_code
    )


def sign_out() -> ResponseReturnValue:
    token = session.get("token", "")
    if member := credentials.get_session_member(token):
        audit_log.insert_log_entry(member.name, "sign out")
        credentials.sign_out(token)
    session.clear()
    return redirect(url_for("office.sign_in"), 303)


def _handle_login_form(
    authenticate: Callable[[], dict[str, str | None]], template: str, **values: object
) -> ResponseReturnValue:
    if request.method != "POST":
        return render_template(template, **values)
    try:
        session_values = authenticate()
    except ApiError as error:
        flash(error.detail, "bad")
        return render_template(template, **values), error.status
    session.clear()
    session.update(session_values)
    return redirect(url_for("office.overview"), 303)
