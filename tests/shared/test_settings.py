import pytest

from shared.settings import Settings, SettingsError, SettingsStore, declare_setting

SECRET = "0123456789abcdef" * 2


@pytest.fixture
def parse_settings():
    class Example(Settings):
        example_secret: str = declare_setting("A secret.", secret=True)
        example_count: int = declare_setting("A count.", default=3, minimum=1)
        example_names: list[str] = declare_setting("Names.", default=[])

    def parse_values(secret=SECRET, **values):
        values["secret"] = secret
        environment = {f"PAYZER_EXAMPLE_{name.upper()}": text for name, text in values.items()}
        return SettingsStore(environment).get(Example)

    return parse_values


def test_empty_variable_uses_the_default(parse_settings):
    assert parse_settings(count="").example_count == 3


def test_list_ignores_whitespace_and_empty_elements(parse_settings):
    assert parse_settings(names=" a, b ,").example_names == ["a", "b"]


def test_repr_omits_values(parse_settings):
    assert "0123" not in repr(parse_settings())


@pytest.mark.parametrize(
    ("secret", "message"),
    [("", "is not set"), ("hunter2", "is too weak"), ("ab" * 40, "is too weak")],
)
def test_error_names_every_invalid_variable_without_its_value(parse_settings, secret, message):
    with pytest.raises(SettingsError) as raised:
        parse_settings(secret, count="0")
    assert f"PAYZER_EXAMPLE_SECRET {message}" in str(raised.value)
    assert "PAYZER_EXAMPLE_COUNT is invalid" in str(raised.value)
    assert not secret or secret not in str(raised.value)
