"""The process's file descriptor limit."""

import resource
from contextlib import suppress


def raise_open_file_limit(count: int) -> None:
    """Raise the soft RLIMIT_NOFILE to `count`, or to the hard limit if that is lower."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = count if hard == resource.RLIM_INFINITY else min(count, hard)
    with suppress(ValueError):  # macOS has a lower hard limit than it reports
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, limit), hard))
