"""Two apps with different settings, in one process."""

import secrets

import pytest

from api_server.app import create_app
from api_server.infrastructure import database
from shared.settings import SettingsStore


@pytest.fixture
def create_client(harness):
    apps = []

    def create_test_client(**settings):
        overrides = {f"PAYZER_{name.upper()}": value for name, value in settings.items()}
        apps.append(create_app(SettingsStore(harness.stack.environment | overrides)))
        return apps[-1].test_client()

    yield create_test_client
    for app in apps:
        app.extensions["context"].call(database.get_engine).dispose()


def get_as_user(client, user, path):
    return client.get(path, headers={"Authorization": f"Bearer {user.tokens['access_token']}"})


def test_token_of_one_app_is_rejected_by_another(create_client, ada):
    clients = create_client(), create_client(token_keys=secrets.token_hex(32))
    statuses = [get_as_user(client, ada, "/v1/cards").status_code for client in clients * 2]
    assert statuses == [200, 401, 200, 401]


@pytest.mark.parametrize("path", ["/v1/cards", "/v1/currencies"], ids=["batched", "pooled"])
def test_each_app_queries_its_own_database(harness, create_client, ada, path):
    missing_url = harness.stack.postgres.build_url(database="missing")
    clients = create_client(), create_client(database_url=missing_url)
    assert [get_as_user(client, ada, path).status_code for client in clients] == [200, 503]


def test_each_app_applies_its_own_rate_limit(create_client, ada):
    clients = create_client(), create_client(rate_limit_factor="0.001")
    statuses = [get_as_user(client, ada, "/v1/cards").status_code for client in clients * 2]
    assert statuses == [200, 200, 200, 429]


def test_limiter_is_attached_without_request_hooks(create_client):
    app = create_client().application
    (limiter,) = app.extensions["limiter"]
    assert limiter.initialized
    assert not (app.before_request_funcs or app.after_request_funcs or app.teardown_request_funcs)
