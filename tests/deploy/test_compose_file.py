"""Static checks of docker-compose.yml."""

import dataclasses
import re

from shared.settings import get_variable_name
from tests.support.compose import EXAMPLE, SERVICES, VARIABLE
from tools.reference import ROOT, list_live_groups

FIELDS = {
    get_variable_name(field): field
    for group in list_live_groups()
    for field in dataclasses.fields(group)
}
TEXT = (ROOT / "docker-compose.yml").read_text()


def test_compose_settings_equal_declared_settings():
    passed = {
        name
        for service in SERVICES.values()
        for name in service["environment"]
        if "PAYZER_" in name
    }
    assert passed == FIELDS.keys()


def test_env_example_lists_required_variables():
    required = {name for name, kind, _ in VARIABLE.findall(TEXT) if kind == "?"}
    assert required == {name for name, value in EXAMPLE.items() if not value}


def test_no_secret_has_default():
    secrets = {name for name, field in FIELDS.items() if field.metadata["secret"]}
    for service in SERVICES.values():
        for name, value in service["environment"].items():
            if value and (name in secrets or "PASSWORD" in name or "@" in value):
                assert ":?" in value, name


def test_each_service_gets_only_its_own_secrets():
    def find_services_with(secret):
        return {name for name, service in SERVICES.items() if secret in str(service)}

    api_side = {"api", "worker", "office"}
    assert find_services_with("POSTGRES_OWNER_PASSWORD") == {"postgres", "migrate"}
    assert find_services_with("POSTGRES_SERVICE_PASSWORD") == {"migrate", "api", "worker"}
    assert find_services_with("POSTGRES_OFFICE_PASSWORD") == {"migrate", "office"}
    assert find_services_with("TOKEN_KEYS") == find_services_with("HASH_SECRET") == api_side
    assert find_services_with("OFFICE_SECRET") == {"office"}
    assert find_services_with("TWILIO") == find_services_with("CLOUDINARY") == {"media"}
    assert set(SERVICES["media"]["networks"]).isdisjoint(SERVICES["postgres"]["networks"])
    assert not any("env_file" in service for service in SERVICES.values())


def test_only_public_and_office_ports_are_published_on_loopback():
    assert {name: service["ports"] for name, service in SERVICES.items() if "ports" in service} == {
        "api": ["127.0.0.1:8000:8000"],
        "media": ["127.0.0.1:8001:8001"],
        "office": ["127.0.0.1:8003:8003"],
    }


def test_services_are_non_root_and_have_health_checks():
    last_stage = (ROOT / "Dockerfile").read_text().rpartition("FROM ")[2]
    image_user = re.search(r"^USER (\w+)", last_stage, re.MULTILINE)[1]
    for name, service in SERVICES.items():
        assert (image_user if "build" in service else service["user"]) not in ("root", "0")
        assert ("healthcheck" in service) == (name != "migrate")
