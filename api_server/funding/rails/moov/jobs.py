from api_server.funding.rails.moov import queries
from api_server.funding.rails.moov.accounts import disconnect_closed_accounts
from api_server.funding.rails.moov.fingerprints import backfill_fingerprints
from api_server.funding.rails.moov.reversals import schedule_reversal_checks
from api_server.infrastructure.scheduler import JobSet

jobs = JobSet()


@jobs.add("disconnect_moov_accounts", every_seconds=600)
def disconnect_moov_accounts() -> None:
    disconnect_closed_accounts()


@jobs.add("backfill_moov_fingerprints", every_seconds=120)
def backfill_moov_fingerprints() -> None:
    backfill_fingerprints()


@jobs.add("find_moov_reversals", every_seconds=21_600)
def find_moov_reversals() -> None:
    schedule_reversal_checks()


@jobs.add("purge_ach_authorizations", every_seconds=86_400)
def purge_ach_authorizations() -> None:
    queries.purge_ach_authorizations()
