from api_server.funding.rails.bank.approved_imports import run_approved_imports
from api_server.funding.rails.bank.importer import book_pending_lines
from api_server.funding.rails.bank.inbox import import_inbox
from api_server.infrastructure.scheduler import JobSet

jobs = JobSet()
jobs.add("import_bank_inbox", every_seconds=30)(import_inbox)


@jobs.add("book_bank_lines", every_seconds=30)
def book_bank_lines() -> None:
    """Import approved statement files, and book the lines of an interrupted import."""
    run_approved_imports()
    book_pending_lines()
