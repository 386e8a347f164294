"""The system under test: two API instances, two workers and two media servers."""

import itertools
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, LiteralString, NamedTuple

from payzer.devstack import ports
from payzer.devstack.process import Process
from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import Stack
from tools.soak.rail_settings import RAIL_SETTINGS
from tools.soak.recording_proxy import AckLog, RecordingProxy

COMMAND_SECONDS_MAX = 600
# fsync and synchronous_commit stay on.
SETTINGS = {
    "PAYZER_API_WORKERS": "1",
    "PAYZER_PIN_HASH_COST": "4",
    "PAYZER_RATE_LIMIT_FACTOR": "100000",
    "PAYZER_ACCESS_TOKEN_SECONDS": "604800",
    # The model expects one SMS for each payment, so no quota may suppress any.
    "PAYZER_SMS_PER_CUSTOMER_PER_HOUR": "1000000",
    "PAYZER_SMS_PER_SECOND": "500",
    "PAYZER_TWILIO_TIMEOUT_SECONDS": "1",
    "PAYZER_RAIL_TIMEOUT_SECONDS": "2",
    "PAYZER_MOOV_REQUESTS_PER_SECOND": "2000",
    **RAIL_SETTINGS,
}


class RelayRoute(NamedTuple):
    """A connection path from a relay to a media server."""

    worker: Process
    media: Process
    proxy: RecordingProxy


class Cluster:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.ack_log = AckLog()
        self.phones = (f"+1202555{serial:04}" for serial in itertools.count())
        self.api_ports = [stack.port, ports.find_free_port()]
        internal_ports = [ports.find_free_port(), ports.find_free_port()]
        self.media = [
            stack.create_service(
                "media", name, media_port=ports.find_free_port(), media_internal_port=port
            )
            for name, port in zip(("media", "media-2"), internal_ports, strict=True)
        ]
        self.apis = [
            stack.create_service(
                "api", f"api-{number}", port=port, media_urls=_join_urls(internal_ports)
            )
            for number, port in enumerate(self.api_ports, 1)
        ]
        self.workers: list[Process] = []
        self.links: list[RelayRoute] = []
        # Each relay prefers a different media server.
        for number, order in enumerate(((0, 1), (1, 0)), 1):
            proxies = [
                RecordingProxy(ports.find_free_port(), internal_ports[item], self.ack_log)
                for item in order
            ]
            urls = _join_urls([proxy.port for proxy in proxies])
            worker = stack.create_service("worker", f"worker-{number}", media_urls=urls)
            self.workers.append(worker)
            self.links += (
                RelayRoute(worker, self.media[item], proxy)
                for item, proxy in zip(order, proxies, strict=True)
            )

    def start(self) -> None:
        # The workers start last, because their first jobs call the mock providers.
        start_processes([self.stack.create_service("sandbox"), *self.media, *self.apis])
        start_processes(self.workers)

    def restart_apis(self) -> None:
        """Drain and restart the APIs, so that no abandoned request is still in flight."""
        for api in self.apis:
            api.request_stop()
        for api in self.apis:
            api.wait_for_exit()
        start_processes(self.apis)

    def run_sql(self, statement: LiteralString, *values: object) -> list[Any]:
        with self.stack.connect_as_owner() as owner:
            result = owner.execute(statement, values or None)
            return result.fetchall() if result.description else []

    def run_cli(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        """Run the `payzer` command."""
        inherited = {name: value for name, value in os.environ.items() if "PAYZER_" not in name}
        return subprocess.run(
            [sys.executable, "-P", "-m", "payzer", *arguments],
            env=inherited | {"no_proxy": "127.0.0.1"} | self.stack.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=COMMAND_SECONDS_MAX,
        )


@contextmanager
def start_cluster(data_directory: Path) -> Iterator[Cluster]:
    with Stack(
        StackSettings(ports.find_free_port(4), str(data_directory)), SETTINGS
    ).start_stores_only() as stack:
        cluster = Cluster(stack)
        cluster.start()
        yield cluster


def start_processes(processes: list[Process]) -> None:
    for process in processes:
        process.start(wait=False)
    for process in processes:
        process.wait_until_ready()


def _join_urls(port_numbers: list[int]) -> str:
    return ",".join(f"http://127.0.0.1:{port}" for port in port_numbers)
