"""Runs the README's walk-through."""

import re
import subprocess
from pathlib import Path

README = Path(__file__).parents[2] / "README.md"


def run_readme_walkthrough(api_port):
    """Run the shell block against the sandbox whose API is on `api_port`, and return its output."""
    script = re.search(r"<!-- walk-through -->\n```sh\n(.*?)```", README.read_text(), re.DOTALL)[1]
    script = re.sub(r":800(\d)", lambda offset: f":{api_port + int(offset[1])}", script)
    return subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True).stdout
