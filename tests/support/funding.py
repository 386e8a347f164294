"""Helpers that create payment methods, deposits, withdrawals and bank statements."""

import itertools
from contextlib import contextmanager
from datetime import date, timedelta

import psycopg

from api_server.funding.rails.bank import importer
from api_server.funding.rails.bank.parsing import read_statements
from api_server.funding.reconciliation import find_breaks
from api_server.infrastructure.currencies import get_exponents
from payzer.client import Client
from payzer.mock_providers.bank.formats import Movement, create_file, write_camt_053
from payzer.mock_providers.rails.sample_numbers import derive_account_number, derive_card_number
from tests.support.backoffice import apply_proposal
from tests.support.harness import PIN, wait_until

IBAN = "DE89370400440532013000"
US_BANK = {
    "kind": "us_bank",
    "holder_name": "Ada Example",
    "routing_number": "011000015",
    "account_number": "001234567891",
}
DAY = date(2027, 1, 4)
_accounts = itertools.count(1)


def add_method(person, **details):
    return person.request_json("POST", "/v1/payment-methods", details)


def add_bank_account(person, **changes):
    number = derive_account_number(person.id)
    bank_code = "HDFC0001234" if changes.get("currency", person.currency) == "INR" else "HDFC0001"
    details = {"holder_name": person.name, "account_number": number, "bank_code": bank_code}
    return add_method(
        person, kind="bank_account", **{"currency": person.currency} | details | changes
    )


def add_us_bank(person, is_authorized=True, **changes):
    details = US_BANK | {"account_number": derive_account_number(person.id)} | changes
    path = f"/v1/payment-methods/{add_method(person, **details)['id']}/verify"
    method = person.request_json("POST", path, {"amounts_minor": [0, 0]})
    if is_authorized:
        authorize_debits(person, method)
    return method


def authorize_debits(person, method):
    path = f"/v1/payment-methods/{method['id']}/debit-authorization"
    return person.request_json(
        "PUT", path, {"terms_digest": person.request_json("GET", path)["terms_digest"]}
    )


def fetch_from_moov(harness, path, **params):
    keys = tuple(
        harness.stack.environment[f"PAYZER_MOOV_{key_kind}_KEY"]
        for key_kind in ("PUBLIC", "PRIVATE")
    )

    def fetch_unless_rate_limited():
        response = harness.sandbox.request("GET", f"/moov{path}", params=params, auth=keys)
        return response.status_code != 429 and [response.json()]

    return wait_until(fetch_unless_rate_limited)[0]


def list_moov_transfers(harness, funding):
    account_id = harness.stack.environment["PAYZER_MOOV_ACCOUNT_ID"]
    return fetch_from_moov(harness, f"/accounts/{account_id}/transfers", foreignID=funding.id)


@contextmanager
def set_moov_options(harness, **options):
    harness.sandbox.request_json("POST", "/moov/options", options)
    try:
        yield
    finally:
        harness.sandbox.request_json("POST", "/moov/options", {})


def store_card_at_moov(person, number=None):
    session = person.request_json("POST", "/v1/payment-methods/card-sessions")
    card = {
        "cardNumber": number or derive_card_number(person.id),
        "cardCvv": "123",
        "expiration": {"month": "12", "year": "39"},
        "billingAddress": {"postalCode": "80301"},
    }
    token = {"Authorization": f"Bearer {session['access_token']}"}
    return Client(session["url"]).request_json("POST", "", card, headers=token)["cardID"]


def add_card(person, *number):
    return add_method(person, kind="card", provider_card_id=store_card_at_moov(person, *number))


def request_deposit(person, amount_minor, rail="bank", key=None, **fields):
    order = {"rail": rail, "amount_minor": amount_minor, "currency": person.currency}
    return person.post("/v1/deposits", order | fields, key=key)


def request_withdrawal(person, amount_minor, key=None, **fields):
    order = {"amount_minor": amount_minor, "currency": person.currency, "pin": PIN}
    return person.post("/v1/withdrawals", order | fields, key=key)


class Funding:
    """A deposit or withdrawal. Its attributes are the fields of the creation response."""

    def __init__(self, person, response):
        assert response.status_code == 201, response.text
        vars(self).update(response.json())
        self.person, self.path = person, f"{response.request.path_url}/{self.id}"

    def fetch_current(self):
        return self.person.request_json("GET", self.path)

    def wait_for_status(self, status, seconds=20, **fields):
        expected = {"status": status, **fields}.items()
        return wait_until(
            lambda: expected <= (current := self.fetch_current()).items() and current, seconds
        )


def create_deposit(person, *order, **fields):
    return Funding(person, request_deposit(person, *order, **fields))


def create_withdrawal(person, *order, **fields):
    return Funding(person, request_withdrawal(person, *order, **fields))


def create_debt(debtor, payee, amount_minor):
    """Deposit by bank, pay all of it to `payee`, and have it recalled. Return the deposit."""
    transfer, account = create_deposit(debtor, amount_minor), MockBankAccount()
    account.import_movement(amount_minor, transfer.reference)
    assert debtor.pay(payee, amount_minor).ok
    account.import_movement(-amount_minor, transfer.reference)
    return transfer


def resolve_payout(harness, withdrawal, *, is_paid):
    apply_proposal(harness, "resolve_payout", funding_id=withdrawal.id, is_paid=is_paid)


def make_holds_due(harness, person):
    harness.run_sql("UPDATE holds SET release_at = now() WHERE user_id = %s", person.id)


def get_used_minor(person):
    limits = person.request_json("GET", "/v1/limits")
    return {window: limits[window]["used_minor"] for window in ("day", "month")}


def age_entries(harness, person, interval):
    """Move a user's entries back in time, with the append-only trigger off."""
    with harness.stack.connect_as_owner() as connection, connection.transaction():
        connection.execute("SET LOCAL session_replication_role = replica")
        shift = (
            "UPDATE ledger_entries SET created_at = created_at - %s::interval "
            "WHERE user_number = core.get_user_number(%s)"
        )
        connection.execute(shift, (interval, person.id))
    harness.reset_hash_chain()


def find_audit_violations(harness, tampering_sql, *values):
    """Return the audit's violations as text after `tampering_sql`, which is rolled back."""
    with harness.stack.connect_as_owner() as connection, connection.transaction():
        connection.execute(tampering_sql, values)
        audit = connection.execute(
            "SELECT rule, examples FROM api.run_audit() WHERE fault_count > 0"
        )
        violations = audit.fetchall()
        raise psycopg.Rollback
    return str(violations)


def run_funding_check(harness, funding):
    """Schedule a check of `funding`, and wait until it has completed."""
    check_at = "SELECT check_at FROM fundings WHERE id = %s"
    harness.run_sql("UPDATE fundings SET check_at = '2000-01-01' WHERE id = %s", funding.id)
    lease_expiry = wait_until(
        lambda: (due_at := harness.run_sql(check_at, funding.id)[0][0]).year > 2000 and due_at
    )
    is_rescheduled = (
        "SELECT check_at IS NULL OR check_at <> %s OR check_at < now() + '20 s' FROM fundings"
    )
    wait_until(
        lambda: harness.run_sql(f"{is_rescheduled} WHERE id = %s", lease_expiry, funding.id)[0][0]
    )


def find_breaks_about(*names):
    """Return the breaks that mention one of `names`, or an unreadable provider."""
    descriptions = [difference.description for difference in find_breaks(timedelta(days=1))]
    return [
        description
        for description in descriptions
        if any(name in description for name in (*names, "could not be read"))
    ]


def update_moov_transfer(harness, funding, **change):
    """Wait until the Moov mock has a transfer for `funding`, then apply `change` to it."""
    path = f"/moov/control/{funding.id}"
    wait_until(lambda: harness.sandbox.request("POST", path, change).ok)


@contextmanager
def pause_bank_simulator(harness):
    harness.sandbox.request_json("POST", "/bank/autopilot", {"on": False})
    try:
        yield
    finally:
        harness.sandbox.request_json("POST", "/bank/autopilot", {"on": True})


@contextmanager
def simulate_outage(harness, provider, status=503):
    harness.sandbox.request_json("POST", "/rails/outage", {"provider": provider, "status": status})
    try:
        yield
    finally:
        harness.sandbox.request_json("POST", "/rails/outage", {"provider": provider})


class MockBankAccount:
    """An operator bank account that is private to one test."""

    def __init__(self, currency="USD"):
        self.number, self.currency = f"77{next(_accounts):06}", currency
        self.movements = []

    def book_movement(self, amount_minor, text, day=DAY):
        self.movements.append(Movement(amount_minor, text, day))

    def build_statement(self, start=0, end=None, write=write_camt_053):
        opening_minor = sum(movement.amount_minor for movement in self.movements[:start])
        return create_file(
            write(self.number, self.currency, opening_minor, self.movements[start:end])
        )

    def import_statement(self, *span, **options):
        """Import a statement, and return the count of its new lines by outcome."""
        statements = read_statements(self.build_statement(*span, **options), get_exponents())
        recorded = importer.record_statements(statements, new_account=True)
        importer.book_pending_lines()
        return dict(importer.count_outcomes(recorded))

    def import_movement(self, amount_minor, text):
        self.book_movement(amount_minor, text)
        return self.import_statement(len(self.movements) - 1)
