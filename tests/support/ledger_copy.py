"""A restored copy of the sandbox's database, which has no worker and which a test may corrupt."""

import os
import subprocess
import sys
from contextlib import contextmanager

import psycopg
import pytest

from api_server.infrastructure import database
from api_server.ledger.audit import run_audit
from api_server.ledger.chain.keys import get_signing_key
from api_server.ledger.chain.sealing import seal_ledger
from payzer.devstack.stack import API_ROLE
from shared.context import AppContext
from shared.settings import SettingsStore
from tests.support.databases import run_postgres_program

TEMPLATE_NAME = "ledger_template"
COPY_NAME = "ledger_copy"


class LedgerCopy:
    """`payer` has paid `payee` USD 1.00, with a note, in transaction `transfer_number`."""

    def __init__(self, stack, payer, payee):
        self.payer, self.payee = payer, payee
        self._owner_url = stack.postgres.build_url(database=COPY_NAME)
        url = stack.postgres.build_url(API_ROLE, stack.derive_secret("database"), COPY_NAME)
        self.environment = os.environ | stack.environment | {"PAYZER_DATABASE_URL": url}
        del self.environment["PAYZER_OFFICE_DATABASE_URL"]
        ((self.transfer_number,),) = self.run_sql(
            "UPDATE clock_state SET confirmed_at = now() RETURNING"
            " (SELECT transaction_number FROM entries WHERE user_id = %s)",
            payee.id,
        )

    @contextmanager
    def use_settings(self, **settings):
        """Bind a context that connects to the copy with the API's role."""
        overrides = {f"PAYZER_{name.upper()}": value for name, value in settings.items()}
        context = AppContext(SettingsStore(self.environment | overrides))
        with context.bind():
            try:
                yield context
            finally:
                database.get_engine().dispose()

    def connect_as_owner(self):
        return psycopg.connect(self._owner_url)

    def run_sql(self, query, *values):
        with self.connect_as_owner() as owner:
            cursor = owner.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []

    def tamper(self, script):
        """Run `script` as the owner with triggers off. `:transfer` is `transfer_number`."""
        script = script.replace(":transfer", str(self.transfer_number))
        for name in ("payer", "payee"):
            script = script.replace(f":{name}", f"'{getattr(self, name).id}'")
        self.run_sql(f"SET LOCAL session_replication_role = replica; {script}")

    def post_credit(self, user, connection=None):
        """Credit USD 0.05 to `user`. It commits at once unless `connection` is given."""
        query = "SELECT error_code FROM api.credit_test_funds(%s, 5)"
        if connection:
            assert connection.execute(query, [user.phone]).fetchall() == [(None,)]
        else:
            assert self.run_sql(query, user.phone) == [(None,)]

    def count_transactions(self):
        return self.run_sql("SELECT count(*) FROM transactions")[0][0]

    def run_cli(self, *arguments, **settings):
        overrides = {f"PAYZER_{name.upper()}": value for name, value in settings.items()}
        command = [sys.executable, "-m", "payzer", *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment | overrides, capture_output=True, text=True
        )


def create_checkpoint():
    return seal_ledger(get_signing_key())


def get_violations(findings):
    """Map each violated rule to its examples."""
    return {finding.rule: finding.examples for finding in findings if finding.fault_count}


def find_violations(*checkpoints):
    return get_violations(run_audit(checkpoints))


@pytest.fixture(scope="module")
def ledger_template(running_harness):
    """Dump the sandbox, with its hash chain, and restore it. Yields the payer and the payee."""
    server = running_harness.stack.postgres
    payer, payee = running_harness.create_user(40_000), running_harness.create_user()
    assert payer.pay(payee, 100, note="Rent").ok
    create_checkpoint()
    dump = run_postgres_program(server, "pg_dump", "--format=custom", "-Z0", server.build_url())
    server.create_database(TEMPLATE_NAME)
    into = ("--dbname", server.build_url(database=TEMPLATE_NAME), "--single-transaction")
    run_postgres_program(server, "pg_restore", *into, input=dump)
    yield payer, payee
    running_harness.run_sql(f"DROP DATABASE {TEMPLATE_NAME} WITH (FORCE)")


@pytest.fixture
def ledger(running_harness, ledger_template):
    running_harness.run_sql(f"CREATE DATABASE {COPY_NAME} TEMPLATE {TEMPLATE_NAME}")
    try:
        copy = LedgerCopy(running_harness.stack, *ledger_template)
        with copy.use_settings():
            yield copy
    finally:
        running_harness.run_sql(f"DROP DATABASE {COPY_NAME} WITH (FORCE)")
