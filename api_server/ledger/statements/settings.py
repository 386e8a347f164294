from pathlib import Path

from shared.settings import Settings, SettingsError, declare_setting

DEFAULT_FONT_DIRECTORIES = ["/usr/share/fonts", "/usr/local/share/fonts", "~/Library/Fonts"]


class StatementSettings(Settings):
    """Statements"""

    font_directories: list[str] = declare_setting(
        "Directories that are searched recursively for the Noto fonts of PDF statements.",
        default=DEFAULT_FONT_DIRECTORIES,
    )
    statement_fonts: list[str] = declare_setting(
        "More font files (TTF or OTF) for PDFs, for scripts that Noto Sans lacks.", default=[]
    )

    def __post_init__(self) -> None:
        if missing_paths := [path for path in self.statement_fonts if not Path(path).is_file()]:
            raise SettingsError(
                f"PAYZER_STATEMENT_FONTS names no such file: {', '.join(missing_paths)}."
            )
