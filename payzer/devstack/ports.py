"""Allocates TCP ports on loopback."""

import random
import socket

import click

# Below the ephemeral range, so that no outgoing connection takes a port before it is bound.
CANDIDATE_PORTS = range(20_000, 32_000)


def is_port_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError, OverflowError:
            return False
    return True


def require_free_port(port: int, purpose: str) -> None:
    if not is_port_free(port):
        raise click.ClickException(
            f"Port {port}, for {purpose}, is taken. Stop what is using it, or set PAYZER_PORT."
        )


_allocated_ports: set[int] = set()


def find_free_port(count: int = 1) -> int:
    """Return the first of `count` consecutive free ports."""
    while True:
        first = random.SystemRandom().choice(CANDIDATE_PORTS)
        ports = range(first, first + count)
        if _allocated_ports.isdisjoint(ports) and all(map(is_port_free, ports)):
            _allocated_ports.update(ports)
            return first
