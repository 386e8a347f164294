"""The API's background process: the outbox relay and the scheduler. Run one per API."""

import signal
import threading
from collections import ChainMap

from prometheus_client import REGISTRY

from api_server import registry
from api_server.infrastructure import scheduler
from api_server.infrastructure.clock import get_clock_monitor
from api_server.infrastructure.outbox.relay import run_relay
from api_server.monitoring.gauges import DatabaseGauges
from api_server.settings import check_settings
from shared import logging
from shared.context import AppContext, install_context, start_thread
from shared.metrics import serve_metrics


def main() -> None:
    install_context(AppContext.from_environment())
    logging.configure_logging("worker")
    check_settings()
    scheduled_jobs = ChainMap(*registry.JOB_SETS)
    REGISTRY.register(DatabaseGauges(scheduled_jobs))
    serve_metrics()
    get_clock_monitor().start()
    stopping = threading.Event()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: stopping.set())
    start_thread(scheduler.run_scheduler, scheduled_jobs, stopping)
    run_relay(ChainMap(*registry.SMS_TEMPLATE_SETS), stopping)


if __name__ == "__main__":
    main()
