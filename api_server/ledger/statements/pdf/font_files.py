"""Locates the system's Noto fonts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from api_server.ledger.statements.settings import DEFAULT_FONT_DIRECTORIES
from shared.error_codes import ErrorCode
from shared.errors import ApiError

REGULAR_FONT = "NotoSans-Regular.ttf"
BOLD_FONT = "NotoSans-Bold.ttf"
CJK_FONT = "NotoSansCJK-Regular.ttc"
EMOJI_FONT = "NotoColorEmoji.ttf"
_DEBIAN_PACKAGES = {
    REGULAR_FONT: "fonts-noto-core",
    BOLD_FONT: "fonts-noto-core",
    CJK_FONT: "fonts-noto-cjk",
    EMOJI_FONT: "fonts-noto-color-emoji",
}
# Preferred to the fonts of single scripts, which each have a few symbols too.
_SYMBOL_FONTS = ("NotoSansSymbols-Regular.ttf", "NotoSansSymbols2-Regular.ttf")
_SCRIPT_FONT_PATTERNS = ("NotoSans*-Regular.ttf", "NotoSerifTibetan-Regular.ttf")


def find_installed_fonts() -> Path | None:
    """Return the directory of Noto Sans if the default directories have every required font."""
    paths = _index_fonts(DEFAULT_FONT_DIRECTORIES)
    return paths[REGULAR_FONT].parent if paths.keys() >= _DEBIAN_PACKAGES.keys() else None


def list_font_files(directories: Sequence[str]) -> list[str]:
    """Return the regular font, the bold font, and then the fallback fonts in order of preference.

    Raises `dependency_down` if `directories` lack a required font.
    """
    paths = _index_fonts(directories)
    if missing_names := [name for name in _DEBIAN_PACKAGES if name not in paths]:
        packages = dict.fromkeys(_DEBIAN_PACKAGES[name] for name in missing_names)
        raise ApiError(
            ErrorCode.DEPENDENCY_DOWN,
            f"PDF statements need {', '.join(missing_names)} in PAYZER_FONT_DIRECTORIES. "
            f"On Debian, install {' '.join(packages)}.",
        )
    script_fonts = sorted(
        name for name, path in paths.items() if any(map(path.match, _SCRIPT_FONT_PATTERNS))
    )
    names = dict.fromkeys([*_DEBIAN_PACKAGES, *_SYMBOL_FONTS, *script_fonts])
    return [str(paths[name]) for name in names if name in paths]


def _index_fonts(directories: Iterable[str]) -> dict[str, Path]:
    """Map file names to paths. An earlier directory takes precedence."""
    paths: dict[str, Path] = {}
    for directory in directories:
        for path in Path(directory).expanduser().rglob("Noto*"):
            paths.setdefault(path.name, path)
    return paths
