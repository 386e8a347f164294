from tests.support.ledger_copy import ledger, ledger_template  # noqa: F401
