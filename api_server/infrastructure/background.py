"""Lets a caller stop waiting for a call without cancelling it."""

from collections.abc import Callable
from concurrent.futures import Future

from shared.context import start_thread


def start_in_background[T](function: Callable[[], T]) -> Future[T]:
    """Call `function` on a daemon thread, which under gevent is a greenlet. A ThreadPoolExecutor
    would block the process's exit on a call that never returns."""
    future: Future[T] = Future()

    def resolve_future() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    start_thread(resolve_future)
    return future
