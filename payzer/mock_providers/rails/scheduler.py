"""Delayed steps of the mock providers. They are persisted, so they survive a restart."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import gevent
import orjson
import requests
from gevent.event import Event

from payzer.mock_providers.rails.store import begin_transaction, get_connection
from shared.context import get_settings
from shared.logging import log
from shared.settings import HttpSettings

WEBHOOK_TIMEOUT_SECONDS = 5
type Step = Callable[..., object]
_steps: dict[str, Step] = {}
_changed = Event()


def register_step[F: Step](name: str) -> Callable[[F], F]:
    """Register a function for `schedule_step`. It runs in the transaction that dequeues it.

    `name` is stored with each pending step, so it must not change.
    """

    def add_step(function: F) -> F:
        _steps[name] = function
        return function

    return add_step


def schedule_step(seconds: float, function: Step, *arguments: Any) -> None:
    (name,) = (name for name, registered in _steps.items() if registered is function)
    entry = (time.time() + seconds, name, orjson.dumps(arguments))
    get_connection().execute("INSERT INTO agenda VALUES (?, ?, ?)", entry)
    _changed.set()


def run_scheduler() -> None:
    while True:
        _changed.clear()
        query = "SELECT rowid, due, step, arguments FROM agenda ORDER BY due, rowid LIMIT 1"
        entry = get_connection().execute(query).fetchone()
        if entry is None or entry[1] > time.time():
            _changed.wait(entry and entry[1] - time.time())
            continue
        with begin_transaction():
            get_connection().execute("DELETE FROM agenda WHERE rowid = ?", entry[:1])
            try:
                _steps[entry[2]](*orjson.loads(entry[3]))
            except Exception as error:
                log.error("mock provider step failed", step=entry[2], error=error)
        gevent.sleep()


def send_webhook(path: str, body: bytes, headers: dict[str, str]) -> None:
    """POST in the background, without retries. The API's polling must cover a lost webhook."""

    def post_webhook() -> None:
        with suppress(requests.RequestException):
            requests.post(
                f"http://127.0.0.1:{get_settings(HttpSettings).port}{path}",
                body,
                headers=headers | {"Content-Type": "application/json"},
                timeout=WEBHOOK_TIMEOUT_SECONDS,
            )

    gevent.spawn(post_webhook)
