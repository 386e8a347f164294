"""Installation of missing programs, with a fake package manager."""

import os
import shutil

import click
import pytest

from payzer.devstack.programs import Program, build_path_finder, require_programs

TOOL = Program("The tool", build_path_finder("the-tool"), "tool", {"apt-get": "tool-server"})


@pytest.fixture
def system(tmp_path, monkeypatch):
    for name in ("sh", "env", "cp"):
        (tmp_path / name).symlink_to(shutil.which(name))
    manager = tmp_path / "apt-get"
    manager.write_text(f'#!/bin/sh\n[ "$4" != tool-server ] || cp "$0" "{tmp_path}/the-tool"\n')
    manager.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path


def test_missing_program_is_installed_as_root(system, monkeypatch, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert require_programs(TOOL) == [system / "the-tool"]
    assert "Installing The tool with apt-get" in capsys.readouterr().out


def test_missing_program_without_root_raises_with_install_command(system, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(
        click.ClickException, match=r"sudo sh -c 'apt-get update && .* tool-server'"
    ):
        require_programs(TOOL)
    assert not (system / "the-tool").exists()
