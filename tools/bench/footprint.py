"""The stack's memory use."""

from contextlib import suppress

import click
import psutil

from payzer.devstack.stack import Stack

MEBIBYTE = 1024 * 1024


def measure_memory_mib(pid: int) -> float:
    """Return the PSS of `pid` and its descendants, or their RSS where PSS is unavailable."""
    parent, total_bytes = psutil.Process(pid), 0
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            usage = process.memory_full_info()
            total_bytes += getattr(usage, "pss", usage.rss)
    return total_bytes / MEBIBYTE


def report_footprint(stack: Stack) -> None:
    sizes_mib = {
        name: measure_memory_mib(process.pid)
        for name, process in stack.processes.items()
        if process.pid
    }
    breakdown = ", ".join(f"{name} {size:.0f}" for name, size in sizes_mib.items())
    click.echo(f"\nMemory: {sum(sizes_mib.values()):.0f} MiB ({breakdown})")
