"""Serving the built app, and packaging it in the wheel."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from flask import Flask

from api_server import webapp
from api_server.webapp.files import serve_app_file
from payzer.client import Client
from shared.errors import ApiError

ROOT = Path(__file__).parents[2]


def fetch_path(harness, path, **headers):
    return Client(harness.stack.api_url).request("GET", path, headers=headers)


@pytest.fixture
def index_response(harness):
    return fetch_path(harness, "/app")


@pytest.fixture
def script_path(index_response):
    return re.search(r'src="([^"]+)"', index_response.text)[1]


def test_client_side_route_returns_index_page(harness, index_response):
    assert fetch_path(harness, "/app/activity/anything").text == index_response.text


def test_index_page_is_revalidated_by_etag(harness, index_response):
    assert index_response.headers["Cache-Control"] == "no-cache"
    headers = {"If-None-Match": index_response.headers["ETag"]}
    assert fetch_path(harness, "/app/", **headers).status_code == 304


def test_index_page_has_strict_csp(index_response):
    policy = index_response.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy


def test_gzip_request_returns_compressed_script(harness, script_path):
    compressed, uncompressed = (
        fetch_path(harness, script_path, **{"Accept-Encoding": encoding})
        for encoding in ("gzip", "identity")
    )
    assert compressed.headers["Content-Encoding"] == "gzip"
    assert compressed.headers["Content-Type"].startswith("text/javascript")
    assert compressed.content == uncompressed.content


def test_hashed_script_is_cached_as_immutable(harness, script_path):
    assert "immutable" in fetch_path(harness, script_path).headers["Cache-Control"]


@pytest.mark.parametrize("path", ["assets/gone.js", "%2e%2e/files.py"])
def test_file_outside_build_returns_404(harness, path):
    assert fetch_path(harness, f"/app/{path}").status_code == 404


def test_missing_build_raises_error_naming_node_version(monkeypatch, tmp_path):
    monkeypatch.setattr(webapp, "BUILT_APP", tmp_path)
    with Flask(__name__).test_request_context(), pytest.raises(ApiError, match=r"Node\.js 26"):
        serve_app_file()


@pytest.mark.parametrize("has_npm", [True, False])
def test_wheel_includes_app_only_if_npm_is_available(tmp_path, has_npm):
    for name in (
        "pyproject.toml",
        "LICENSE",
        "README.md",
        ".gitignore",
        "wallet_app/tools/hatch_hook.py",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    shutil.copytree(
        webapp.BUILT_APP.parent,
        tmp_path / "api_server/webapp",
        ignore=shutil.ignore_patterns("dist"),
    )
    if has_npm:
        # A mock npm that copies the output of `make app`.
        npm = tmp_path / "npm"
        copy_command = f"{shutil.which('cp')} -r '{webapp.BUILT_APP}' ../api_server/webapp/"
        npm.write_text(f'#!/bin/sh\n[ "$*" = ci ] || {copy_command}\n')
        npm.chmod(0o755)
    result = subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "--target", "wheel"],
        cwd=tmp_path,
        env=os.environ | {"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    names = zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).namelist()
    assert "api_server/webapp/files.py" in names
    assert ("api_server/webapp/dist/index.html" in names) == has_npm
    assert ("left out" in result.stderr) != has_npm
