from dataclasses import asdict

import click

from api_server.funding.rails.moov.authorizations import find_debit_authorization
from payzer.cli.installation import use_installation


@click.command("ach-authorization")
@click.argument("reference")
@use_installation
def command(reference: str) -> None:
    """Print the proof of authorization for the ACH deposit with this reference."""
    authorization = find_debit_authorization(reference)
    if authorization is None:
        raise click.ClickException(f"No ACH authorization is stored for deposit {reference}.")
    for name, value in asdict(authorization).items():
        click.echo(f"{name}: {'none' if value is None else value}")
