"""Gives a new sandbox its demo users and their history.

The work is done by `python -m payzer.demo`, so that `payzer run` does not hold the API's code in
memory, and need not wait for the parts that wait for a provider.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from payzer.devstack.process import Process
from payzer.devstack.stack import Stack

# Marker files in the data directory: the users exist, and their history is complete.
USABLE_MARKER, COMPLETE_MARKER = "demo-usable", "demo-complete"
TIMEOUT_SECONDS = 30


@contextmanager
def seed_demo(stack: Stack) -> Iterator[Callable[[], None]]:
    """Enters once the demo users can be used; the rest of their history arrives in the block.

    Yields a function to call periodically, which reaps the seeding process after it exits.
    """
    inherited = {name: value for name, value in os.environ.items() if "PAYZER_" not in name}
    owner_settings = {"PAYZER_OWNER_URL": stack.postgres.build_url()}
    seeding = Process(
        "demo",
        [
            sys.executable,
            "-P",
            "-m",
            "payzer.demo",
            stack.data_dir,
            stack.api_url,
            stack.sandbox_url,
        ],
        stack.data_dir,
        options={"env": inherited | stack.environment | owner_settings},
    )
    try:
        if not (stack.data_dir / COMPLETE_MARKER).exists():
            seeding.start(wait=False)
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not (stack.data_dir / USABLE_MARKER).exists():
                if seeding.has_died or time.monotonic() > deadline:
                    click.echo(f"The demo data is not complete. See {seeding.log}.")
                    break
                time.sleep(0.05)
        yield lambda: seeding.kill() if seeding.has_died else None
    finally:
        seeding.kill()
