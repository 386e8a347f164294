"""The entry point of the `payzer` command."""

import pkgutil
from typing import Any

import click

from shared.context import AppContext, install_context
from shared.errors import ApiError

COMMANDS = {
    "ach-authorization": "payzer.cli.commands.ach_authorization:command",
    "approvals": "payzer.cli.commands.approvals:command",
    "audit": "payzer.cli.commands.audit:command",
    "bank": "payzer.cli.commands.bank:command",
    "clock": "payzer.cli.commands.clock:command",
    "freezes": "payzer.cli.commands.freezes:command",
    "ledger": "payzer.cli.commands.ledger:command",
    "markets": "payzer.cli.commands.markets:command",
    "migrate": "payzer.cli.commands.migrate:migrate_database",
    "pin-resets": "payzer.cli.commands.pin_resets:command",
    "positions": "payzer.cli.commands.positions:command",
    "pricing": "payzer.cli.commands.pricing:command",
    "rates": "payzer.cli.commands.rates:command",
    "reconcile": "payzer.cli.commands.reconcile:command",
    "review": "payzer.cli.commands.review:command",
    "run": "payzer.cli.commands.run:run_sandbox",
    "serve": "payzer.cli.commands.serve:run_service",
    "sms": "payzer.cli.commands.sms:command",
    "staff": "payzer.cli.commands.staff:command",
    "switches": "payzer.cli.commands.switches:command",
    "tiers": "payzer.cli.commands.tiers:command",
}


class LazyGroup(click.Group):
    """Imports a command's module only when that command is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return pkgutil.resolve_name(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        install_context(AppContext.from_environment())
        try:
            return super().invoke(ctx)
        except ApiError as error:
            raise click.ClickException(error.detail) from None


@click.group("payzer", cls=LazyGroup)
@click.version_option(package_name="payzer")
def main() -> None:
    """Run and operate a Payzer wallet.

    Commands use the database in PAYZER_DATABASE_URL or, if that is not set, the sandbox's.
    """
