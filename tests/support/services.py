"""Starts services on a stack whose stores are already running, and reads their metrics."""

import re
from contextlib import contextmanager

from payzer.client import Client


@contextmanager
def run_services(stack, *kinds, **settings):
    services = [stack.create_service(kind, **settings) for kind in kinds]
    try:
        for service in services:
            service.start(wait=False)
        for service in services:
            service.wait_until_ready()
        yield services
    finally:
        for service in services:
            service.kill()


def get_gauge(harness, series):
    """Return the value of one series of the worker's metrics."""
    port = harness.stack.processes["worker"].options["env"]["PAYZER_METRICS_PORT"]
    metrics = Client(f"http://127.0.0.1:{port}").request("GET", "/metrics").text
    return float(re.search(rf"^{re.escape(series)} (\S+)$", metrics, re.MULTILINE)[1])
