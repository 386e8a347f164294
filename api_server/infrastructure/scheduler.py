"""Scheduled jobs. Every worker polls for due jobs, and one claims each run in the database."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Double, cast, column, extract, func, select, table, update
from sqlalchemy.dialects.postgresql import insert

from api_server.infrastructure import database
from api_server.infrastructure.clock import is_clock_confirmed
from api_server.infrastructure.database.tables import TIME
from shared.context import start_thread
from shared.logging import log

RETRY_SECONDS = 60
POLL_SECONDS = 0.5
job_runs = table("job_runs", column("name"), column("due_at", TIME), column("succeeded_at", TIME))
# Subtracting epochs, unlike timestamps, also works for a `due_at` of 'infinity'.
_DELAY_SECONDS = cast(extract("epoch", job_runs.c.due_at) - extract("epoch", func.now()), Double)


@dataclass(frozen=True, slots=True)
class Job:
    run: Callable[[], object]
    # A callable reads the period from the current settings.
    period_seconds: float | Callable[[], float]

    @property
    def every_seconds(self) -> float:
        return self.period_seconds() if callable(self.period_seconds) else self.period_seconds

    def is_due(self, delay_seconds: Any) -> Any:
        """`delay_seconds` is a number or a SQL expression. A delay longer than the job's period
        was set by a wrong clock, and counts as due; an infinite one pauses the job."""
        is_too_long = delay_seconds > self.every_seconds + RETRY_SECONDS
        return (delay_seconds <= 0) | (is_too_long & (delay_seconds < math.inf))


class JobSet(dict[str, Job]):
    """A feature's jobs by name. A name is stored data: a `job_runs` key and a metric label."""

    def add[F: Callable[[], object]](
        self, name: str, *, every_seconds: float | Callable[[], float]
    ) -> Callable[[F], F]:
        """Schedule the decorated function. A slow run can overlap the next one."""

        def register_job(run: F) -> F:
            self[name] = Job(run, every_seconds)
            return run

        return register_job


def run_scheduler(jobs: Mapping[str, Job], stopping: threading.Event) -> None:
    """Start each due job on its own thread, unless this process is still running it."""
    threads: dict[str, threading.Thread] = {}
    while not stopping.is_set():
        with _log_failure("timetable"):
            for name in _list_due_jobs(jobs):
                if name not in threads or not threads[name].is_alive():
                    threads[name] = start_thread(_try_run_job, name, jobs[name])
        stopping.wait(POLL_SECONDS)


def _list_due_jobs(jobs: Mapping[str, Job]) -> list[str]:
    """Return none while the clock is unconfirmed: jobs would expire, release and purge early."""
    if not is_clock_confirmed():
        return []
    scheduled = database.fetch_all(select(job_runs.c.name, _DELAY_SECONDS.label("delay_seconds")))
    delays = {run.name: run.delay_seconds for run in scheduled}
    return [name for name, job in jobs.items() if job.is_due(delays.get(name, 0))]


@contextmanager
def _log_failure(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.error("job failed", job=name, error=error)


def _try_run_job(name: str, job: Job) -> None:
    with _log_failure(name):
        _run_job_if_due(name, job)


def _run_job_if_due(name: str, job: Job) -> None:
    # The claim is a lease of at most RETRY_SECONDS, so a failed or killed run is retried.
    retry_at = func.now() + timedelta(seconds=min(job.every_seconds, RETRY_SECONDS))
    claim = insert(job_runs).values(name=name, due_at=retry_at)
    claim = claim.on_conflict_do_update(
        index_elements=["name"],
        set_={"due_at": retry_at},
        where=job.is_due(_DELAY_SECONDS),
    )
    claimed = database.fetch_one(claim.returning(func.now()))
    if claimed is None:
        return
    job.run()
    due_at = claimed[0] + timedelta(seconds=job.every_seconds)
    statement = update(job_runs).where(job_runs.c.name == name)
    database.fetch_all(statement.values(due_at=due_at, succeeded_at=func.now()))
