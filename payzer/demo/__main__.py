import os
import sys
from collections.abc import Callable
from pathlib import Path

import psycopg
from psycopg.rows import namedtuple_row

from payzer.client import Client, RequestFailedError
from payzer.demo import COMPLETE_MARKER, USABLE_MARKER, corrections, funding, payments
from payzer.demo.users import DemoUsers
from payzer.devstack.combined_role import use_combined_role
from shared.context import AppContext, install_context
from shared.errors import ApiError


def main(data_dir: str, api_url: str, sandbox_url: str) -> None:
    install_context(AppContext.from_environment())
    owner_url = os.environ["PAYZER_OWNER_URL"]
    use_combined_role(owner_url)
    with psycopg.connect(owner_url, autocommit=True, row_factory=namedtuple_row) as owner:
        demo = DemoUsers(owner, api_url, Client(sandbox_url))
        if not Path(data_dir, USABLE_MARKER).exists():
            _run_seeders(demo, corrections.seed_corrections, payments.seed_payments)
            demo.enable_receipts()
            Path(data_dir, USABLE_MARKER).touch()
        _run_seeders(demo, funding.seed_fundings)
        Path(data_dir, COMPLETE_MARKER).touch()


def _run_seeders(demo: DemoUsers, *seeders: Callable[[DemoUsers], None]) -> None:
    for seed in seeders:
        try:
            seed(demo)
        except (RequestFailedError, ApiError) as error:
            # Someone may already be using a demo account, and have spent its money.
            print(f"{seed.__module__} failed: {error}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
