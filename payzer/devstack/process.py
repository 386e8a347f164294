"""A child process with a log file, and a PID file by which a later run can kill it."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import psutil

START_TIMEOUT_SECONDS = 90
STOP_TIMEOUT_SECONDS = 25
MAX_LOG_BYTES = 50 * 1024 * 1024


@dataclass
class Process:
    name: str
    command: Sequence[str | Path]
    data_dir: Path
    is_ready: Callable[[], bool] = lambda: True
    stop_signal: int = signal.SIGTERM
    # More arguments for subprocess.Popen.
    options: dict[str, Any] = field(default_factory=dict)
    _child: subprocess.Popen[bytes] | None = None

    @property
    def log(self) -> Path:
        return self.data_dir / "logs" / f"{self.name}.log"

    @property
    def pid(self) -> int | None:
        """The process id, or None if it is not running."""
        return self._child.pid if self._child and self._child.poll() is None else None

    @property
    def has_died(self) -> bool:
        return self._child is not None and self.pid is None

    def start(self, *, wait: bool = True) -> None:
        self.kill()
        for directory in (self.log.parent, self._pid_file.parent):
            directory.mkdir(exist_ok=True)
        if self.log.exists() and self.log.stat().st_size > MAX_LOG_BYTES:
            self.log.replace(self.log.with_suffix(".old"))
        with self.log.open("ab") as log:
            # A new session keeps SIGINT from the child, so the parent controls the shutdown order.
            self._child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.options,
            )
        self._pid_file.write_text(
            f"{self._child.pid} {psutil.Process(self._child.pid).create_time()}"
        )
        if wait:
            self.wait_until_ready()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not self.is_ready():
            if self.pid is None or time.monotonic() > deadline:
                last_lines = self.log.read_text(errors="replace").splitlines()[-15:]
                raise click.ClickException(
                    "\n".join([f"{self.name} did not start. From {self.log}:", *last_lines])
                )
            time.sleep(0.05)

    def request_stop(self) -> None:
        if self._child and self.pid:
            self._child.send_signal(self.stop_signal)

    def stop(self) -> None:
        """Send `stop_signal`, then SIGKILL after `STOP_TIMEOUT_SECONDS`."""
        self.request_stop()
        self.wait_for_exit()

    def wait_for_exit(self) -> None:
        if self._child:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(STOP_TIMEOUT_SECONDS)
        self.kill()

    def kill(self) -> None:
        """Send SIGKILL to the process and its descendants."""
        if self._child:
            if self.pid:
                _kill_process_tree(psutil.Process(self._child.pid))
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()
            self._child = None
            self._pid_file.unlink(missing_ok=True)

    @property
    def _pid_file(self) -> Path:
        return self.data_dir / "pids" / self.name


def stop_orphaned_processes(data_dir: Path) -> None:
    """Kill the processes of a killed run. The start time guards against PID reuse."""
    for pid_file in data_dir.glob("pids/*"):
        with suppress(psutil.NoSuchProcess, ValueError):
            pid, started_at = pid_file.read_text().split()
            orphan = psutil.Process(int(pid))
            if abs(orphan.create_time() - float(started_at)) < 2:
                _kill_process_tree(orphan)
        pid_file.unlink()


def _kill_process_tree(parent: psutil.Process) -> None:
    processes = [parent]
    with suppress(psutil.NoSuchProcess):
        parent.suspend()
        processes += parent.children(recursive=True)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
    while any(map(_is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.01)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
