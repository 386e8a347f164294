import pytest
from psycopg.conninfo import make_conninfo

from api_server.infrastructure import database
from shared.errors import ApiError


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"password": "wrong-password"}, "rejected the user name or password"),
        ({"password": ""}, "rejected the user name or password"),
        ({"user": "unknown_role"}, "rejected the user name or password"),
        ({"dbname": "unknown_database"}, "does not exist"),
        ({"options": "-c default_transaction_read_only=on"}, "read-only"),
        ({"sslmode": "misspelt"}, "URL is malformed"),
    ],
)
def test_connection_error_names_its_cause(harness, overrides, expected):
    url = make_conninfo(harness.stack.environment["PAYZER_DATABASE_URL"], **overrides)
    with pytest.raises(ApiError, match=expected):
        database.open_connection(url)


def test_missing_server_is_reported_as_down(tmp_path):
    with pytest.raises(ApiError, match="The database is down"):
        database.open_connection(make_conninfo(host=str(tmp_path)))


def test_malformed_url_is_not_quoted():
    with pytest.raises(ApiError) as raised:
        database.open_connection("secret-password")
    assert raised.value.detail == "The database URL is malformed. Nothing was done."


def test_health_checks_name_a_wrong_password(harness):
    url = make_conninfo(harness.stack.environment["PAYZER_DATABASE_URL"], password="wrong-password")
    with harness.start_api(database_url=url) as api_url:
        for path in ("/validation/db", "/validation/ready"):
            assert (
                "user name or password" in harness.create_client(api_url).get(path).json()["detail"]
            )
