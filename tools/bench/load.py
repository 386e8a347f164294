"""Generates API load with wrk, and measures the pgbench baseline."""

import re
import subprocess
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import orjson

from payzer.devstack.programs import Program, build_path_finder, require_programs
from payzer.devstack.stack import Stack

WRK = Program("wrk", build_path_finder("wrk"), "wrk")


class LoadRequest(NamedTuple):
    token: str
    path: str
    # If set, the request is a POST with a unique idempotency key.
    body: object = None

    def serialize_http(self) -> str:
        head = f"{self.path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {self.token}\r\n"
        if self.body is None:
            return f"GET {head}\r\n"
        body = orjson.dumps(self.body).decode()
        return (
            f"POST {head}Idempotency-Key: @KEY@\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body.encode())}\r\n\r\n{body}"
        )


class LoadResult(NamedTuple):
    response_count: int
    error_count: int
    seconds: float
    p50_ms: float
    p99_ms: float


def write_requests(path: Path, requests: Iterable[LoadRequest]) -> None:
    path.write_bytes("\0".join(request.serialize_http() for request in requests).encode())


def run_load(api_url: str, requests_path: Path, connection_count: int, seconds: int) -> LoadResult:
    """Cycle through the requests that `write_requests` wrote to `requests_path`."""
    script = Path(__file__).with_name("load.lua")
    output = _run_command(
        *(
            require_programs(WRK)[0],
            "--threads=1",
            f"--connections={connection_count}",
            f"--duration={seconds}s",
        ),
        *(
            "--timeout=10s",
            f"--script={script}",
            api_url,
            "--",
            requests_path,
            str(uuid.uuid4())[:24],
        ),
    )
    return LoadResult(**orjson.loads(output.splitlines()[-1]))


class PgbenchBaseline:
    """pgbench's built-in TPC-B at scale 10, on the stack's own PostgreSQL."""

    def __init__(self, stack: Stack) -> None:
        stack.postgres.create_database("pgbench_baseline")
        self._pgbench = stack.postgres.programs / "pgbench"
        self._url = stack.postgres.build_url(database="pgbench_baseline")
        _run_command(self._pgbench, "--initialize", "--quiet", "--scale=10", self._url)

    def measure_tps(self, seconds: int) -> float:
        output = _run_command(
            self._pgbench, "-M", "prepared", "-c8", "-j2", f"-T{seconds}", self._url
        )
        return float(re.findall(r"tps = ([\d.]+)", output)[0])


def _run_command(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout
