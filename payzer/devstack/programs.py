"""Finds system dependencies, and installs missing ones with the package manager."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from api_server.ledger.statements.pdf.font_files import find_installed_fonts

MIN_POSTGRES_VERSION = 15
# Where systems keep PostgreSQL's programs off the PATH.
_POSTGRES_DIRECTORIES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)
_INSTALL_COMMANDS = {
    "apt-get": [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends"]],
    "dnf": [["dnf", "install", "-y"]],
    "pacman": [["pacman", "-S", "--needed", "--noconfirm"]],
    "apk": [["apk", "add"]],
    "brew": [["brew", "install"]],
}


class Program(NamedTuple):
    name: str
    find: Callable[[], Path | None]
    # The default package names, and overrides for some package managers.
    packages: str
    packages_by_manager: dict[str, str] = {}  # noqa: RUF012 - never changed


def build_path_finder(*names: str) -> Callable[[], Path | None]:
    return lambda: next((Path(path) for name in names if (path := shutil.which(name))), None)


def find_postgres(major_version: int | None = None) -> Path | None:
    """Return the bin directory of `major_version`, or else of the newest supported PostgreSQL."""
    directories = [
        directory for pattern in _POSTGRES_DIRECTORIES for directory in Path("/").glob(pattern)
    ]
    if initdb := shutil.which("initdb"):
        directories.insert(0, Path(initdb).resolve().parent)
    versions = {
        _get_major_version(directory): directory
        for directory in directories
        if (directory / "initdb").exists()
    }
    version = major_version or max(versions, default=0)
    return versions.get(version) if version >= MIN_POSTGRES_VERSION else None


def _get_major_version(directory: Path) -> int:
    output = subprocess.run(
        [directory / "initdb", "--version"], capture_output=True, text=True
    ).stdout
    return int(match[1]) if (match := re.search(r"\) (\d+)", output)) else 0


POSTGRES = Program(
    f"PostgreSQL {MIN_POSTGRES_VERSION} or newer",
    find_postgres,
    "postgresql",
    {
        "dnf": "postgresql-server postgresql-contrib",
        "apk": "postgresql postgresql-contrib",
        "brew": "postgresql@17",
    },
)
REDIS = Program(
    "Redis",
    build_path_finder("redis-server", "valkey-server"),
    "redis",
    {"apt-get": "redis-server"},
)
NOTO_FONTS = Program(
    "the Noto fonts",
    find_installed_fonts,
    "fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji",
    {
        "dnf": "google-noto-sans-fonts google-noto-sans-cjk-fonts google-noto-color-emoji-fonts",
        "pacman": "noto-fonts noto-fonts-cjk noto-fonts-emoji",
        "apk": "font-noto-all font-noto-cjk font-noto-emoji",
        "brew": "font-noto-sans font-noto-sans-cjk font-noto-color-emoji",
    },
)


def require_programs(*programs: Program) -> list[Path]:
    """Return each program's path. Install missing ones, or raise with the install command."""
    paths = [program.find() for program in programs]
    if missing := [program for program, path in zip(programs, paths, strict=True) if not path]:
        _install_programs(missing)
        paths = [program.find() for program in programs]
    for program, path in zip(programs, paths, strict=True):
        if path is None:
            raise click.ClickException(f"This system does not package {program.name}. Install it.")
    return [path for path in paths if path]


def _install_programs(programs: list[Program]) -> None:
    names = " and ".join(program.name for program in programs)
    manager = next((name for name in _INSTALL_COMMANDS if shutil.which(name)), None)
    if manager is None:
        raise click.ClickException(f"Install {names}, then run this again.")
    packages = " ".join(
        program.packages_by_manager.get(manager, program.packages) for program in programs
    )
    *steps, install = _INSTALL_COMMANDS[manager]
    script = " && ".join(shlex.join(step) for step in [*steps, install + packages.split()])
    needs_sudo = manager != "brew" and os.geteuid() != 0
    manual_command = f"sudo sh -c {shlex.quote(script)}" if needs_sudo else script
    failure = click.ClickException(
        f"Payzer needs {names}. To install, run:\n\n    {manual_command}\n"
    )
    if needs_sudo and not _can_sudo():
        raise failure
    click.echo(f"Installing {names} with {manager}: {script}")
    command = ["env", "DEBIAN_FRONTEND=noninteractive", "sh", "-c", script]
    if subprocess.run(["sudo", "-n", *command] if needs_sudo else command).returncode:
        raise failure


def _can_sudo() -> bool:
    if not shutil.which("sudo"):
        return False
    return subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0
