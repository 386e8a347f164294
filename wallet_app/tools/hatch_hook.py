"""Hatch hook that builds the app into the wheel. If npm fails, the wheel omits the app."""

import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AppBuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install serves the work tree, where `make` builds the app.
        if version == "editable":
            return
        try:
            for arguments in (["ci"], ["run", "build"]):
                subprocess.run(["npm", *arguments], cwd=Path(self.root, "wallet_app"), check=True)
        except (FileNotFoundError, subprocess.CalledProcessError) as error:
            self.app.display_warning(f"The wallet app is left out; it needs Node.js 26. {error}")
