"""Typed wrappers of the Moov rail's SQL functions."""

from datetime import timedelta

from api_server.infrastructure.database.functions import fetch_value


def accept_ach_authorization(
    *, user_id: str, session_id: str, payment_method_id: str, ip_address: str, terms: str
) -> None:
    fetch_value(
        "api.accept_ach_authorization",
        user_id=user_id,
        session_id=session_id,
        payment_method_id=payment_method_id,
        ip_address=ip_address,
        terms=terms,
    )


def revoke_ach_authorization(user_id: str, payment_method_id: str) -> None:
    fetch_value(
        "api.revoke_ach_authorization", user_id=user_id, payment_method_id=payment_method_id
    )


def purge_ach_authorizations() -> None:
    fetch_value("api.purge_ach_authorizations")


def reserve_moov_request(spacing: timedelta, max_wait: timedelta) -> float | None:
    """Return the seconds until the reserved slot, or None if none is free within `max_wait`."""
    wait_seconds: float | None = fetch_value(
        "api.reserve_moov_request", spacing=spacing, max_wait=max_wait
    )
    return wait_seconds


def pause_moov_requests(pause: timedelta) -> None:
    fetch_value("api.pause_moov_requests", pause=pause)
