"""Every feature's routes, jobs, SMS templates and exporter are registered."""

import importlib
from collections import Counter

import pytest

from api_server import registry
from api_server.infrastructure.scheduler import JobSet
from api_server.web.routing import Routes
from tests.support.source_code import parse_product_modules


@pytest.fixture(scope="module")
def modules():
    return [
        importlib.import_module(name)
        for name in parse_product_modules()
        if name.startswith("api_server.") and not name.endswith("__main__")
    ]


@pytest.mark.parametrize(
    ("registered", "contribution_type"),
    [
        pytest.param(registry.BLUEPRINTS, Routes, id="routes"),
        pytest.param(registry.JOB_SETS, JobSet, id="jobs"),
        pytest.param(
            registry.SMS_TEMPLATE_SETS, type(registry.SMS_TEMPLATE_SETS[0]), id="sms_templates"
        ),
    ],
)
def test_every_contribution_is_registered_once(modules, registered, contribution_type):
    """Contributions are found by type, so one in a misnamed module is detected too."""
    defined = {
        id(value): f"{module.__name__}.{name}"
        for module in modules
        for name, value in vars(module).items()
        if type(value) is contribution_type
    }
    registration_counts = Counter(map(id, registered))
    assert [name for key, name in defined.items() if registration_counts[key] != 1] == []


def test_every_export_module_is_registered(modules):
    export_modules = {
        module.__name__
        for module in modules
        if module.__name__.endswith(".export") or hasattr(module, "export_user_data")
    }
    assert sorted(exporter.__module__ for exporter in registry.EXPORTERS) == sorted(export_modules)


@pytest.mark.parametrize(
    "sets", [registry.JOB_SETS, registry.SMS_TEMPLATE_SETS], ids=["job", "sms"]
)
def test_registered_names_are_unique(sets):
    name_counts = Counter(name for named_set in sets for name in named_set)
    assert [name for name, count in name_counts.items() if count > 1] == []
