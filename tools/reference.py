"""Generates docs/settings.md and docs/errors.md: `python -m tools.reference`."""

import dataclasses
import importlib
import re
from collections.abc import Iterable
from pathlib import Path

from payzer.devstack.settings import StackSettings
from payzer.devstack.stack import TUNABLE
from shared.error_codes import ErrorCode
from shared.settings import SECRET_LENGTH_MIN, Settings, get_variable_name

ROOT = Path(__file__).parents[1]
LIVE_PACKAGES = ("shared", "api_server", "media_socket_server", "db")
GENERATED_NOTICE = (
    "<!-- Written by `python -m tools.reference`. Edit the source, not this page. -->"
)


def _import_settings_modules() -> list[str]:
    """Import each module that declares a settings group, and return the module names."""
    names = [
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for package in LIVE_PACKAGES
        for path in sorted((ROOT / package).rglob("*.py"), key=lambda path: (len(path.parts), path))
        if re.search(r"^class \w+\(Settings\)", path.read_text("utf-8"), re.MULTILINE)
    ]
    for name in names:
        importlib.import_module(name)
    return names


def list_live_groups() -> list[type[Settings]]:
    modules = map(importlib.import_module, _import_settings_modules())
    return [group for module in modules for group in Settings.list_module_groups(module)]


def _render_table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        f"| {' | '.join(cell.replace('|', r'\|') for cell in line)} |" for line in lines
    )


def _format_default(field: dataclasses.Field[object]) -> str:
    default = field.metadata["default"]
    if default is dataclasses.MISSING:
        label = "**required**"
    elif default is None:
        label = "none"
    else:
        text = ",".join(default) if isinstance(default, list) else str(default)
        label = f"`{text}`" if text else "none"
    return label + (", secret" if field.metadata["secret"] else "")


def _render_group(group: type[Settings]) -> str:
    rows = (
        [f"`{get_variable_name(field)}`", _format_default(field), field.metadata["doc"]]
        for field in dataclasses.fields(group)
    )
    return f"## {group.__doc__}\n\n{_render_table(['Variable', 'Default', 'Meaning'], rows)}"


def render_settings_page() -> str:
    tunable = ", ".join(f"`PAYZER_{name}`" for name in TUNABLE)
    return "\n\n".join(
        [
            f"{GENERATED_NOTICE}\n# Settings",
            "Each setting is an environment variable, read once at start. An empty value counts as "
            f"unset, and a list is separated by\ncommas. A secret needs {SECRET_LENGTH_MIN} or "
            "more random characters: `openssl rand -hex 32` generates one. A process exits,\n"
            "naming the variable, if a setting is missing, invalid or weak. The worker and the "
            "back office read the API's settings too.",
            *map(_render_group, list_live_groups()),
            _render_group(StackSettings),
            f"The sandbox generates its secrets and ignores all variables except {tunable}.\n",
        ]
    )


def render_errors_page() -> str:
    codes = sorted(ErrorCode, key=lambda code: (code.status, code))
    rows = ([str(code.status), f"`{code}`", code.detail] for code in codes)
    return "\n\n".join(
        [
            f"{GENERATED_NOTICE}\n# Error codes",
            "Every error is `application/problem+json` (RFC 9457). Branch on `code`, which is "
            "stable. `detail` is a human-readable\nmessage, and may be more specific than here. "
            "`/openapi.json` lists the codes that each operation can return.",
            '```json\n{"title": "Not Found", "status": 404, "code": "not_found", '
            f'"detail": "{ErrorCode.NOT_FOUND.detail}"}}\n```',
            _render_table(["Status", "Code", "Meaning"], rows) + "\n",
        ]
    )


def render_pages() -> dict[Path, str]:
    return {
        ROOT / "docs/settings.md": render_settings_page(),
        ROOT / "docs/errors.md": render_errors_page(),
    }


if __name__ == "__main__":
    for page, text in render_pages().items():
        page.write_text(text, "utf-8")
