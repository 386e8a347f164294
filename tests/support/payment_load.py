"""A continuous load of payments that records which of them were acknowledged."""

import itertools
import time

from tests.support.databases import run_sql
from tests.support.harness import get_outcome, wait_until
from tests.support.load_generator import LoadGenerator, build_payment_request, pair_cyclically

PAYERS = 16
TEST_FUNDS_MINOR = 40_000


class PaymentLoad:
    """Users who each repeatedly pay the next one cent, retrying under the same key until 201."""

    def __init__(self, harness):
        self.users = [harness.create_user(TEST_FUNDS_MINOR) for _ in range(PAYERS)]
        # Each acknowledged payment's id, by its note, which is also its key.
        self.acknowledged = {}
        self.pending = {}
        self.load = LoadGenerator(
            harness.stack.port,
            [self._generate_payments(*pair) for pair in pair_cyclically(self.users)],
        )

    def _generate_payments(self, payer, payee):
        for serial in itertools.count():
            note = f"{payer.id} {serial}"
            self.pending[note] = (payer, payee)
            order = build_payment_request(
                payer.tokens["access_token"], payee.phone, note, note=note
            )
            while (response := (yield order)).status != 201:
                time.sleep(0.05)
            self.acknowledged[note] = response.body["id"]
            del self.pending[note]

    def wait_for_payments(self, count):
        """Wait until `count` more payments are acknowledged."""
        expected_count = len(self.acknowledged) + count
        wait_until(lambda: len(self.acknowledged) >= expected_count, seconds=60)

    def retry_pending_payments(self):
        """Retry the payments that were in flight when the load stopped."""
        for note, (payer, payee) in self.pending.items():
            response = payer.pay(payee, 1, key=note, note=note)
            assert get_outcome(response) == 201
            self.acknowledged[note] = response.json()["id"]

    def list_posted_payments(self, server):
        """Return this load's payments in `server`'s ledger, as sorted `(note, id)` pairs."""
        query = """SELECT note, id::text FROM transactions WHERE split_part(note, ' ', 1) = ANY(%s)
            ORDER BY note COLLATE "C" """
        return run_sql(server, query, [user.id for user in self.users])
