"""What the wheel installs. tests/wallet_app/test_packaging.py covers the built app."""

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support.source_code import PRODUCT_PACKAGES, ROOT


@pytest.fixture(scope="module")
def builder():
    return WheelBuilder(str(ROOT))


@pytest.fixture(scope="module")
def wheel_paths(builder):
    return {file.distribution_path for file in builder.recurse_included_files()}


def test_wheel_installs_only_the_product_packages(wheel_paths):
    assert {path.partition("/")[0] for path in wheel_paths} == set(PRODUCT_PACKAGES)


def test_wheel_has_every_module_and_data_file(wheel_paths):
    source_paths = {
        path.relative_to(ROOT).as_posix()
        for package in PRODUCT_PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert "db/functions/manifest.txt" in source_paths
    assert source_paths - wheel_paths == set()


def test_wheel_declares_its_license(builder):
    metadata = builder.metadata.core
    assert (metadata.license_expression, metadata.license_files) == ("MIT", ["LICENSE"])
