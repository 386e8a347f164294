import os
import sys

import click

from payzer.devstack.stack import SERVICE_MODULES


@click.command("serve")
@click.argument(
    "service", type=click.Choice([name for name in SERVICE_MODULES if name != "sandbox"])
)
def run_service(service: str) -> None:
    """Run one live service in the foreground, from the environment's settings."""
    os.execv(sys.executable, [sys.executable, "-P", "-m", SERVICE_MODULES[service]])  # noqa: S606
