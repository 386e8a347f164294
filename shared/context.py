"""The settings and long-lived resources of one application.

An entry point calls `install_context` once. Code that serves a second application in the same
process runs under that application's `bind`, and starts threads with `start_thread`.
"""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

from shared.settings import Settings, SettingsStore

_bound_context: ContextVar[AppContext | None] = ContextVar("app_context", default=None)
_installed_context: AppContext | None = None


class AppContext:
    """Owns the connection pools, batchers and clients that are built from `settings`."""

    def __init__(self, settings: SettingsStore) -> None:
        self.settings = settings
        self.resources: dict[Hashable, Any] = {}

    @classmethod
    def from_environment(cls) -> AppContext:
        """Build a context that parses each settings group from `os.environ` on first use."""
        return cls(SettingsStore(os.environ))

    @contextmanager
    def bind(self) -> Iterator[None]:
        """Make this the result of `get_context` in the current thread or greenlet."""
        token = _bound_context.set(self)
        try:
            yield
        finally:
            _bound_context.reset(token)

    def call[*Arguments, T](self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Call `function` with this context bound. Use it as a new greenlet's target."""
        token = _bound_context.set(self)
        try:
            return function(*arguments)
        finally:
            _bound_context.reset(token)


def install_context(context: AppContext) -> None:
    """Make `context` the result of `get_context` in every thread that has not bound another."""
    global _installed_context
    _installed_context = context


def find_context() -> AppContext | None:
    return _bound_context.get() or _installed_context


def get_context() -> AppContext:
    if context := _bound_context.get() or _installed_context:
        return context
    raise RuntimeError("No AppContext is bound or installed. Call install_context first.")


def get_settings[Group: Settings](group: type[Group]) -> Group:
    """Return the current application's values for `group`. Raises SettingsError."""
    return get_context().settings.get(group)


def start_thread[*Arguments](
    function: Callable[[*Arguments], object], *arguments: *Arguments
) -> threading.Thread:
    """Call `function` in the caller's context, on a daemon thread (a greenlet, once patched)."""
    thread = threading.Thread(target=get_context().call, args=(function, *arguments), daemon=True)
    thread.start()
    return thread


def context_resource[**Arguments, Resource](
    factory: Callable[Arguments, Resource],
) -> Callable[Arguments, Resource]:
    """Cache `factory`'s result in the current application, for each combination of arguments.
    Use it for anything that holds a connection or depends on settings."""

    @wraps(factory)
    def get_resource(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Resource:
        resources = get_context().resources
        key = (factory, *args, *kwargs.items()) if args or kwargs else factory
        if key not in resources:
            resources.setdefault(key, factory(*args, **kwargs))
        resource: Resource = resources[key]
        return resource

    return get_resource
