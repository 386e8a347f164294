"""Serves a Flask app on gunicorn's gevent workers. The API and the back office both start here."""

import atexit
import gc
import os
import pkgutil
import shutil
import tempfile
import time
from functools import partial
from itertools import takewhile
from typing import Any

import gevent
import gunicorn.util
from gunicorn.app.base import BaseApplication

from api_server.web.server.connections import BoundedWorker, write_problem
from api_server.web.server.gunicorn_patches import freeze_config, patch_gunicorn
from api_server.web.server.load_balancing import ConnectionCounts
from shared import logging

DRAIN_SECONDS = 20
# Also the timeout for a request's headers.
KEEP_ALIVE_SECONDS = 10
# During shutdown, how long a request that is already in transit has to arrive.
CLOSE_DELAY_SECONDS = 0.5


class KeepAliveTimeout(BaseException):
    """Thrown into the greenlet of a connection whose next request has not arrived in time."""


class IdleConnections(dict[Any, float]):
    """The greenlet of each connection that is waiting for a request, and since when, oldest
    first. One scan per second costs less than a timer per request."""

    def __enter__(self) -> None:
        self[gevent.getcurrent()] = time.monotonic()

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> bool:
        del self[gevent.getcurrent()]
        return error_type is KeepAliveTimeout

    def close_idle(self, *, idle_seconds: float) -> None:
        cutoff = time.monotonic() - idle_seconds
        for greenlet in list(takewhile(lambda waiter: self[waiter] <= cutoff, self)):
            greenlet.throw(KeepAliveTimeout)


class DrainingWorker(BoundedWorker):
    """On SIGTERM gunicorn waits for every connection to end. This closes those that are between
    requests, so that it waits only for real work."""

    def init_process(self) -> None:
        self._idle_connections = IdleConnections()
        super().init_process()

    def timeout_ctx(self) -> IdleConnections:
        return self._idle_connections

    def notify(self) -> None:
        """gunicorn calls this every second, also while it drains."""
        super().notify()
        close_idle = partial(
            self._idle_connections.close_idle, idle_seconds=KEEP_ALIVE_SECONDS if self.alive else 0
        )
        gevent.get_hub().loop.timer(CLOSE_DELAY_SECONDS).start(close_idle)


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, factory: str, options: dict[str, object]) -> None:
        self._factory = factory
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        freeze_config(self.cfg)
        # Imported in the worker, after gevent has patched it, or queries would block the loop.
        app = pkgutil.resolve_name(self._factory)()
        # Requests make many short-lived objects and few cycles, so collect seldom.
        gc.freeze()
        gc.set_threshold(20_000)
        return app


def serve_app(factory: str, host: str, port: int, workers: int) -> None:
    """Serve the app that `factory`, a `module:function`, makes, until SIGTERM has drained it."""
    gunicorn.util.write_error = write_problem
    patch_gunicorn()
    options = {
        "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        "workers": workers,
        "worker_class": DrainingWorker,
        "keepalive": KEEP_ALIVE_SECONDS,
        "graceful_timeout": DRAIN_SECONDS,
        # gunicorn uses no forwarding header, so it need not check who sent one. `shared.http`
        # decides how far X-Forwarded-For is trusted.
        "secure_scheme_headers": {},
        "forwarder_headers": "",
        "forwarded_allow_ips": "*",
        "control_socket_disable": True,
        "loglevel": "warning",
        "pre_fork": ConnectionCounts(workers).assign_worker_index,
        "when_ready": _serve_metrics,
        "on_starting": _configure_json_logs,
    }
    _Server(factory, options).run()


def share_metrics_between_workers() -> None:
    """Enable multiprocess metrics. Call this before prometheus_client is imported."""
    directory, master_pid = tempfile.mkdtemp(prefix="payzer-metrics-"), os.getpid()
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = directory
    atexit.register(lambda: os.getpid() == master_pid and shutil.rmtree(directory))


def _configure_json_logs(arbiter: Any) -> None:
    arbiter.log.error_log.handlers = [logging.LibraryHandler()]


def _serve_metrics(_arbiter: object) -> None:
    from shared.metrics import serve_metrics

    serve_metrics()
