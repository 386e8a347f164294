import pkgutil
import subprocess
import sys

import click
import pytest

from payzer.cli import commands
from payzer.cli.main import COMMANDS, main


def test_every_command_module_is_registered():
    modules = pkgutil.iter_modules(commands.__path__, f"{commands.__name__}.")
    registered = {target.partition(":")[0] for target in COMMANDS.values()}
    assert registered == {module.name for module in modules}


@pytest.mark.parametrize("name", COMMANDS)
def test_registered_command_has_its_key_as_name(name):
    assert main.get_command(click.Context(main), name).name == name


def test_entry_point_imports_no_command_module():
    script = "import sys, payzer.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "payzer.cli.commands." not in modules
