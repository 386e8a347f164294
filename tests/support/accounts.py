"""Account operations for tests, and a search of the database for personal data."""

from datetime import timedelta

from tests.support.backoffice import apply_proposal
from tests.support.harness import PIN, wait_until

RETAINED_TABLES = {"name_history", "phone_number_history", "retained_payout_details"}
NEW_PIN, WRONG_PIN = "864209", "000000"
PROFILE_PATH = "/v1/users/me"
BEGIN_RESET_PATH, COMPLETE_RESET_PATH = "/v1/auth/pin-reset", "/v1/auth/pin-reset/complete"


def get_otp_credentials(harness, phone, purpose="sign_in"):
    return {
        "phone": phone,
        "code": harness.create_client().get_code(harness.sandbox, phone, purpose),
    }


def log_in(harness, phone, pin=PIN, code=None):
    """Log in from an unknown device."""
    credentials = {"phone": phone, "code": code} if code else get_otp_credentials(harness, phone)
    return harness.create_client().post("/v1/auth/login", credentials | {"pin": pin})


def check_pin(user, pin=PIN):
    return user.post(f"{PROFILE_PATH}/pin/check", {"pin": pin})


def update_profile(user, **fields):
    return user.request_json("PATCH", PROFILE_PATH, fields)


def build_phone_change(harness, phone):
    return get_otp_credentials(harness, phone, "phone_change") | {"pin": PIN}


def change_phone(harness, user, country="US"):
    """Move `user` to a new number, and return it. `user.phone` is not updated."""
    body = build_phone_change(harness, harness.generate_phone(country))
    return user.request_json("PUT", f"{PROFILE_PATH}/phone", body)["phone"]


def request_money(requester, payer, amount_minor=5, **fields):
    body = {"from": payer.id, "amount_minor": amount_minor, "currency": "USD", **fields}
    return requester.post("/v1/requests", body)


def search_users(viewer, text, **params):
    return viewer.request_json("GET", "/v1/people/search", params={"q": text, **params})["data"]


def search_ids(viewer, text, **params):
    return [profile["id"] for profile in search_users(viewer, text, **params)]


def wait_for_sms(harness, user, text):
    wait_until(lambda: any(text in body for body in harness.list_sms(user)))


def begin_reset(harness, user):
    credentials = get_otp_credentials(harness, user.phone, "pin_reset")
    return harness.create_client().request_json("POST", BEGIN_RESET_PATH, credentials)


def complete_reset(harness, user, **fields):
    body = get_otp_credentials(harness, user.phone, "pin_reset") | {"new_pin": NEW_PIN} | fields
    return harness.create_client().post(COMPLETE_RESET_PATH, body)


def backdate_reset(harness, user, **duration):
    harness.run_sql(
        """UPDATE pin_resets SET (requested_at, ready_at, expires_at) = (
            SELECT requested_at - elapsed, ready_at - elapsed, expires_at - elapsed
            FROM (SELECT %s AS elapsed) duration
        ) WHERE user_id = %s""",
        timedelta(**duration),
        user.id,
    )


def close_account(user, **body):
    return user.post("/v1/users/me/close", {"pin": PIN} | body)


def find_tables_containing(harness, text):
    tables = harness.run_sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    query = "SELECT EXISTS (SELECT FROM {} t WHERE t::text ILIKE %s)"
    return {name for (name,) in tables if harness.run_sql(query.format(name), f"%{text}%")[0][0]}


def set_frozen(harness, user, direction, is_frozen):
    harness.run_sql(f"UPDATE users SET {direction}_frozen = %s WHERE id = %s", is_frozen, user.id)


def approve_pin_reset(harness, user):
    (reset,) = harness.run_sql("SELECT id FROM pin_resets WHERE user_id = %s", user.id)
    apply_proposal(harness, "approve_pin_reset", reset_id=reset.id)
