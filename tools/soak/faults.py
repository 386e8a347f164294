"""Fault injection. Each fault reverts itself, and returns whether it had an effect."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import psutil
from redis import Redis

from payzer.client import Client
from payzer.devstack.process import Process
from payzer.devstack.stack import API_ROLE
from tools.soak.cluster import Cluster, RelayRoute
from tools.soak.users import BASE_CURRENCY

CONCURRENT_FAULTS_MAX = 3
# How long a fault waits for its target, such as a connected relay.
TARGET_TIMEOUT_SECONDS = 3


class Fault(NamedTuple):
    name: str
    # Faults with the same target are serialized. Others can overlap.
    target: str
    inject_fault: Callable[[], Awaitable[bool]]


async def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.05)
    return True


class FaultInjector:
    def __init__(self, cluster: Cluster, seed: int) -> None:
        self.fired = Counter[str]()
        self._cluster = cluster
        self._stack = cluster.stack
        self._random = random.Random(f"{seed} faults")
        self._all = [
            Fault("SIGKILL an API worker", "api", self._kill_api_worker),
            Fault("SIGKILL a whole API instance", "api", self._kill_api),
            Fault("SIGKILL the relay", "relay", self._kill_relay),
            Fault("SIGKILL the media server in use", "media", self._kill_media),
            Fault("SIGKILL all of PostgreSQL", "postgres", self._crash_postgres),
            Fault("cut every database connection", "postgres", self._cut_database),
            Fault("move the exchange rates", "postgres", self._move_rates),
            Fault("stop Redis", "redis", self._stop_redis),
            Fault("flush Redis", "redis", self._flush_redis),
            Fault(
                "lose events, and cut the relay's link",
                "link",
                lambda: self._drop_traffic("events"),
            ),
            Fault(
                "lose acks, and cut the relay's link", "link", lambda: self._drop_traffic("acks")
            ),
            Fault("Twilio returns 503", "twilio", lambda: self._fail_twilio(status=503)),
            Fault(
                "Twilio accepts and stalls", "twilio", lambda: self._fail_twilio(stall_seconds=2)
            ),
            Fault("Moov returns 503", "moov", lambda: self._fail_rail("moov")),
            Fault("BTCPay returns 503", "btcpay", lambda: self._fail_rail("btcpay")),
        ]

    async def inject_faults(
        self, count: int, get_progress: Callable[[], float], deadline: float
    ) -> None:
        """Spread `count` faults over the run, cycling through all kinds. One with no effect is not
        counted."""
        target_locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        running_tasks: set[asyncio.Task[None]] = set()
        remaining_faults: list[Fault] = []

        async def inject_fault(fault: Fault) -> None:
            async with target_locks[fault.target]:
                if await fault.inject_fault():
                    self.fired[fault.name] += 1

        async with asyncio.TaskGroup() as group:
            while self.fired.total() < count and time.monotonic() < deadline:
                started_count = self.fired.total() + len(running_tasks)
                if (
                    started_count < min(count, get_progress() * (count + 1) - 1)
                    and len(running_tasks) < CONCURRENT_FAULTS_MAX
                ):
                    remaining_faults = remaining_faults or self._random.sample(
                        self._all, len(self._all)
                    )
                    task = group.create_task(inject_fault(remaining_faults.pop()))
                    running_tasks.add(task)
                    task.add_done_callback(running_tasks.discard)
                await asyncio.sleep(0.05)

    async def _sleep_randomly(self) -> None:
        await asyncio.sleep(self._random.uniform(0.1, 0.8))

    async def _kill_and_restart(
        self, process: Process, start: Callable[[], None] | None = None
    ) -> bool:
        """A process that has already exited is not restarted, so that the run reports it."""
        if process.pid is None:
            return False
        await asyncio.to_thread(process.kill)
        await self._sleep_randomly()
        await asyncio.to_thread(start or process.start)
        return True

    async def _find_active_route(self) -> RelayRoute | None:
        links = self._cluster.links
        await wait_until(
            lambda: any(link.proxy.is_active for link in links), TARGET_TIMEOUT_SECONDS
        )
        return next((link for link in links if link.proxy.is_active), None)

    async def _kill_api_worker(self) -> bool:
        """gunicorn replaces it."""
        api = self._random.choice(self._cluster.apis)
        workers = psutil.Process(api.pid).children() if api.pid else []
        for worker in workers:
            worker.kill()
        if workers:
            await asyncio.to_thread(api.wait_until_ready)
        return bool(workers)

    async def _kill_api(self) -> bool:
        return await self._kill_and_restart(self._random.choice(self._cluster.apis))

    async def _kill_relay(self) -> bool:
        link = await self._find_active_route()
        return link is not None and await self._kill_and_restart(link.worker)

    async def _kill_media(self) -> bool:
        link = await self._find_active_route()
        return link is not None and await self._kill_and_restart(link.media)

    async def _crash_postgres(self) -> bool:
        return await self._kill_and_restart(
            self._stack.postgres.process, self._stack.postgres.start
        )

    async def _cut_database(self) -> bool:
        reset_connections = (
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = %s"
        )
        return (True,) in await asyncio.to_thread(
            self._cluster.run_sql, reset_connections, API_ROLE
        )

    async def _move_rates(self) -> bool:
        """Change the margin and the feeds, so that open quotes expire or keep an old price."""
        sandbox = Client(self._stack.sandbox_url)
        move = "UPDATE pricing SET margin_bps = %s RETURNING margin_bps"
        for _ in range(5):
            moved = await asyncio.to_thread(
                self._cluster.run_sql, move, self._random.randint(10, 200)
            )
            rate_move = {"currency": BASE_CURRENCY, "percent": self._random.randint(-10, 10) / 10}
            await asyncio.to_thread(sandbox.request_json, "POST", "/rates/move", rate_move)
            await asyncio.sleep(0.1)
        return bool(moved)

    async def _stop_redis(self) -> bool:
        return await self._kill_and_restart(self._stack.processes["redis"])

    async def _flush_redis(self) -> bool:
        with Redis.from_url(self._stack.environment["PAYZER_REDIS_URL"]) as redis:
            had_keys = await wait_until(redis.dbsize, TARGET_TIMEOUT_SECONDS)
            redis.flushall()
        return had_keys

    async def _drop_traffic(self, direction: str) -> bool:
        if (link := await self._find_active_route()) is None:
            return False
        proxy, initial_dropped_bytes = link.proxy, link.proxy.dropped_bytes
        proxy.dropped_direction = direction
        await self._sleep_randomly()
        proxy.reset_connections()
        return proxy.dropped_bytes > initial_dropped_bytes

    async def _fail_twilio(self, **fault: object) -> bool:
        sandbox, ack_log = Client(self._stack.sandbox_url), self._cluster.ack_log
        initial_deferred_count = ack_log.deferred_sms_count
        await asyncio.to_thread(sandbox.request_json, "POST", "/twilio/fault", fault)
        had_effect = await wait_until(
            lambda: ack_log.deferred_sms_count > initial_deferred_count, TARGET_TIMEOUT_SECONDS
        )
        await asyncio.to_thread(sandbox.request_json, "POST", "/twilio/fault", {})
        return had_effect

    async def _fail_rail(self, provider: str) -> bool:
        sandbox, outage = Client(self._stack.sandbox_url), {"provider": provider}
        starts = {worker.log: worker.log.stat().st_size for worker in self._cluster.workers}

        def has_logged_failure() -> bool:
            message = b"".join(log.read_bytes()[start:] for log, start in starts.items()).decode()
            failure = f'"provider":"{provider}"'
            return any(failure in line and "Timeout" not in line for line in message.splitlines())

        await asyncio.to_thread(
            sandbox.request_json, "POST", "/rails/outage", outage | {"status": 503}
        )
        await self._sleep_randomly()
        had_effect = await wait_until(has_logged_failure, TARGET_TIMEOUT_SECONDS)
        await asyncio.to_thread(sandbox.request_json, "POST", "/rails/outage", outage)
        return had_effect
