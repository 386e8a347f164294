import os
import signal

import click

from api_server import webapp
from payzer.demo import seed_demo
from payzer.devstack.programs import NOTO_FONTS, POSTGRES, REDIS, require_programs
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import Stack
from payzer.mock_providers.home.demo_users import DEMO_PIN, DEMO_USERS
from shared.context import get_settings


@click.command("run")
def run_sandbox() -> None:
    """Run the sandbox in the foreground: the services, their databases and mock providers."""
    require_programs(POSTGRES, REDIS, NOTO_FONTS)
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, _handle_stop_signal)
    try:
        with Stack(get_settings(StackSettings)) as stack, seed_demo(stack) as reap_demo_process:
            _print_banner(stack)
            # `make` cannot forward SIGKILL, so under `make` also stop when the parent exits.
            parent_pid = os.getppid() if "MAKELEVEL" in os.environ else None

            def is_orphaned() -> bool:
                reap_demo_process()
                return parent_pid not in (None, os.getppid())

            stack.supervise_processes(until=is_orphaned)
    except KeyboardInterrupt:
        click.echo("\nStopped. Your data is kept for the next run.")


def _handle_stop_signal(*_: object) -> None:
    """Raise KeyboardInterrupt once, and ignore further signals during the shutdown."""
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.SIG_IGN)
    raise KeyboardInterrupt


def _print_banner(stack: Stack) -> None:
    click.secho("\nPayzer's sandbox is running. Ctrl-C stops it.\n", bold=True)
    for name, url in stack.links.items():
        if name != "Wallet app" or webapp.is_built():
            click.echo(f"  {name:<14}{url}")
    click.echo(f"  {'Logs':<14}{stack.logs}")
    if not webapp.is_built():
        click.secho(f"\n{webapp.APP_NOT_BUILT_MESSAGE}", fg="yellow")
    click.echo(f"\nDemo users, with play money. Their PIN is {DEMO_PIN}.\n")
    for user in DEMO_USERS:
        click.echo(f"  {user.name:<14}{user.phone}")
    click.echo(f"\nTo sign in to the back office: {_get_cli_path()} staff demo")
    click.secho(f"Start at {stack.sandbox_url}, where their SMS codes arrive.", bold=True)


def _get_cli_path() -> str:
    return ".venv/bin/payzer" if "MAKELEVEL" in os.environ else "payzer"
