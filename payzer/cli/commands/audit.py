from typing import BinaryIO

import click

from api_server.ledger.audit import SIGNATURE_RULE, Finding, has_violations, run_audit
from api_server.ledger.chain.blocks import GENESIS, Block
from api_server.ledger.chain.checkpoints import CheckpointFormatError, parse_checkpoint
from api_server.ledger.chain.keys import get_trusted_keys
from api_server.ledger.chain.queries import get_last_block
from api_server.ledger.chain.settings import PUBLIC_KEY_PATTERN
from payzer.cli.installation import use_installation


@click.command("audit")
@click.option(
    "--checkpoint",
    "checkpoint_files",
    type=click.File("rb"),
    multiple=True,
    metavar="FILE",
    help="Also verify history against a file from `payzer ledger checkpoint`. Repeatable.",
)
@click.option(
    "--public-key",
    "public_keys",
    multiple=True,
    metavar="KEY",
    help="Trust only this key, from `payzer ledger public-key`, not the settings'. Repeatable.",
)
@use_installation
def audit_ledger(checkpoint_files: tuple[BinaryIO, ...], public_keys: tuple[str, ...]) -> None:
    """Verify the whole ledger's invariants and hash chain. Exits 0 only if all of them hold."""
    checkpoints = [_read_checkpoint(file) for file in checkpoint_files]
    trusted_keys = frozenset(map(_parse_public_key, public_keys)) or get_trusted_keys()
    if checkpoints and not trusted_keys:
        raise click.UsageError("--checkpoint needs --public-key or PAYZER_LEDGER_PUBLIC_KEYS.")
    findings = run_audit(checkpoints, trusted_keys)
    for finding in findings:
        _print_finding(finding)
    if not trusted_keys:
        click.secho(f"skip  {SIGNATURE_RULE} (needs --public-key)", fg="yellow")
    if get_last_block() is GENESIS:
        click.secho(
            "The hash chain is empty. The worker extends it if it has PAYZER_LEDGER_SIGNING_KEY.",
            fg="yellow",
        )
    if has_violations(findings):
        raise click.ClickException("The books are not sound.")
    click.secho("The books are sound.", fg="green")


def _read_checkpoint(file: BinaryIO) -> Block:
    try:
        return parse_checkpoint(file.read())
    except CheckpointFormatError as error:
        raise click.UsageError(f"{file.name} is not a checkpoint: {error}.") from None


def _parse_public_key(key: str) -> bytes:
    if not PUBLIC_KEY_PATTERN.fullmatch(key):
        raise click.UsageError("--public-key must be 64 lowercase hex digits.")
    return bytes.fromhex(key)


def _print_finding(finding: Finding) -> None:
    if finding.fault_count:
        click.secho(f"FAIL  {finding.rule} ({finding.fault_count} found)", fg="red")
        for example in finding.examples:
            click.echo(f"        {example}")
    else:
        click.echo(f"ok    {finding.rule}")


command = audit_ledger
