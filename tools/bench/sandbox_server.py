"""Runs the sandbox of the checkout in the working directory, with that checkout's interpreter.

Arguments: the port, the data directory, and a JSON object of settings. Prints one line of JSON when
the sandbox is ready, and stops it when standard input closes. It must import nothing from `tools`.
"""

import importlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def describe_stack(stack: Any) -> dict[str, Any]:
    """Return the fields of a `checkouts.Sandbox`."""
    build_url = getattr(stack.postgres, "build_url", None) or stack.postgres.url
    return {
        "data_directory": str(stack.data_dir),
        "api_url": stack.api_url,
        "owner_url": build_url(),
        "environment": stack.environment,
        "pids": {name: process.pid for name, process in stack.processes.items()},
    }


def main(port: str, data_directory: str, settings_json: str) -> None:
    is_first_release = not Path("payzer/devstack").is_dir()
    package, cli = (
        ("ops.stack", "ops.cli") if is_first_release else ("payzer.devstack", "payzer.cli.main")
    )
    settings = importlib.import_module(f"{package}.settings").StackSettings(
        int(port), data_directory
    )
    stack_class = importlib.import_module(f"{package}.stack").Stack
    with stack_class(settings, json.loads(settings_json)) as stack:
        sys.stdout.write(f"{json.dumps(describe_stack(stack))}\n")
        sys.stdout.flush()
        if sys.stdin.read() == "audit":
            command = [sys.executable, "-c", f"from {cli} import main; main()", "audit"]
            environment = {"PAYZER_DATA_DIR": data_directory, "PAYZER_PORT": port}
            sys.exit(subprocess.run(command, env=environment).returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
