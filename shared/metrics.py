"""Prometheus metrics that more than one process reports, and the listener that serves them."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, start_http_server
from prometheus_client.multiprocess import MultiProcessCollector

from shared.context import get_settings
from shared.settings import Settings, declare_setting

REQUEST_SECONDS = Histogram(
    "payzer_request_seconds",
    "HTTP request latency.",
    ["method", "route", "status"],
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
)
API_ERRORS_TOTAL = Counter("payzer_refusals", "Error responses, by error code.", ["code"])
PROVIDER_ERRORS = Counter("payzer_provider_errors", "Failed calls to a provider.", ["provider"])


class MetricsSettings(Settings):
    """Metrics"""

    metrics_host: str = declare_setting("The address that serves `/metrics`.", default="127.0.0.1")
    metrics_port: int = declare_setting(
        "This process's port for `/metrics`. 0 turns the listener off.", default=0, minimum=0
    )


def serve_metrics() -> None:
    """Serve this process's metrics, or the sum over its worker processes."""
    settings = get_settings(MetricsSettings)
    if not settings.metrics_port:
        return
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    start_http_server(settings.metrics_port, settings.metrics_host, registry)
