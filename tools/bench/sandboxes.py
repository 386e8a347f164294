"""Runs each benchmark in a new sandbox."""

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from payzer.cli.commands import audit
from payzer.devstack import ports
from payzer.devstack.combined_role import use_combined_role
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import Stack
from shared.context import AppContext, install_context

# Rate limiters still run, so their cost is measured, but their limits are never reached.
SETTINGS = {"PAYZER_RATE_LIMIT_FACTOR": "100000", "PAYZER_ACCESS_TOKEN_SECONDS": "86400"}


def run_in_fresh_stack[T](*steps: Callable[[Stack], T]) -> T:
    """Run `steps` on a new sandbox, audit its ledger, and return the last step's result.

    Uses a child process, because the sandbox's settings are passed through `os.environ`.
    """
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_run_steps, *steps).result()


def _run_steps[T](*steps: Callable[[Stack], T]) -> T:
    # Use the working directory: the default one may be a tmpfs, where fsync is free.
    with (
        tempfile.TemporaryDirectory(prefix=".payzer-bench-", dir=Path.cwd()) as data_directory,
        Stack(StackSettings(ports.find_free_port(4), data_directory), SETTINGS) as stack,
    ):
        os.environ.update(stack.environment)
        use_combined_role(stack.postgres.build_url())
        install_context(AppContext.from_environment())
        results = [step(stack) for step in steps]
        click.echo()
        audit.command.main([], standalone_mode=False)
        return results[-1]
