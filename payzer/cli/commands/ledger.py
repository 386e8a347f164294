from typing import TextIO

import click
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from api_server.infrastructure.clock import is_clock_confirmed
from api_server.ledger.chain import keys
from api_server.ledger.chain.checkpoints import format_checkpoint
from api_server.ledger.chain.sealing import UntrustedBlockError, seal_ledger
from payzer.cli.installation import use_api_role
from shared.error_codes import ErrorCode
from shared.errors import ApiError

command = click.Group("ledger", help="Export signed checkpoints of the ledger's hash chain.")


def _require_signing_key() -> Ed25519PrivateKey:
    if signing_key := keys.get_signing_key():
        return signing_key
    raise click.ClickException(
        "This command needs PAYZER_LEDGER_SIGNING_KEY. "
        "With Docker Compose, run it in the `worker` service."
    )


@command.command("checkpoint")
@click.argument("file", type=click.File("w", atomic=True), default="-")
@use_api_role
def export_checkpoint(file: TextIO) -> None:
    """Seal everything committed so far, and write a signed checkpoint to FILE or standard output.

    Store it where the database's owner cannot change it. `payzer audit --checkpoint` verifies it.
    """
    signing_key = _require_signing_key()
    if not is_clock_confirmed():
        raise ApiError(ErrorCode.CLOCK_UNCONFIRMED)
    try:
        block = seal_ledger(signing_key)
    except UntrustedBlockError as error:
        raise click.ClickException(
            f"The chain cannot be extended: {error}. "
            "After a key rotation, add the old public key to PAYZER_LEDGER_PUBLIC_KEYS."
        ) from None
    click.echo(format_checkpoint(block), file=file)


@command.command("public-key")
@use_api_role
def print_public_key() -> None:
    """Print the public key that verifies checkpoints."""
    click.echo(keys.get_public_key(_require_signing_key()).hex())
