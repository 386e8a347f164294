"""Settings are typed, documented fields, each read from one `PAYZER_` environment variable."""

import dataclasses
from collections.abc import Iterable, Mapping
from decimal import Decimal
from types import ModuleType
from typing import Any, ClassVar, dataclass_transform, get_type_hints

from marshmallow import ValidationError, fields, validate

SECRET_LENGTH_MIN = 32
SECRET_DISTINCT_CHARACTERS_MIN = 10
_FIELD_CLASSES: dict[object, type[fields.Field[Any]]] = {
    bool: fields.Boolean,
    int: fields.Integer,
    int | None: fields.Integer,
    float: fields.Float,
    Decimal: fields.Decimal,
    str: fields.String,
    list[str]: fields.String,
}


class SettingsError(SystemExit):
    """Stops start-up with a message that names each bad variable and never quotes its value."""


def declare_setting(
    doc: str,
    *,
    default: Any = dataclasses.MISSING,
    minimum: float | None = None,
    secret: bool = False,
) -> Any:
    """Declare a setting. It is required unless it has a default; a `secret` must be strong."""
    metadata = {"doc": doc, "default": default, "minimum": minimum, "secret": secret}
    return dataclasses.field(repr=False, metadata=metadata)


def get_variable_name(field: dataclasses.Field[Any]) -> str:
    return f"PAYZER_{field.name.upper()}"


@dataclass_transform(frozen_default=True)
class Settings:
    """A group of settings. Declare its fields with `setting`, and read it with `get_settings`."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True)(cls)

    @staticmethod
    def list_module_groups(module: ModuleType) -> list[type[Settings]]:
        return [group for group in Settings.__subclasses__() if group.__module__ == module.__name__]


class SettingsStore:
    """Parses each group from `environment` on first use."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._groups: dict[type[Settings], Any] = {}

    def get[Group: Settings](self, group: type[Group]) -> Group:
        """Raises SettingsError."""
        if group not in self._groups:
            self._groups[group] = self._parse_group(group)
        values: Group = self._groups[group]
        return values

    def validate(self, groups: Iterable[type[Settings]]) -> None:
        """Raise one SettingsError that lists the errors of all `groups`."""
        errors = []
        for group in groups:
            try:
                self.get(group)
            except SettingsError as error:
                errors.append(str(error))
        if errors:
            raise SettingsError("\n".join(errors))

    def _parse_group(self, group: type[Settings]) -> Settings:
        field_types = get_type_hints(group)
        values, errors = {}, []
        for field in dataclasses.fields(group):
            text = self._environment.get(get_variable_name(field), "")
            try:
                values[field.name] = _parse_value(text, field, field_types[field.name])
            except ValueError as error:
                errors.append(f"{get_variable_name(field)} {error}")
        if errors:
            raise SettingsError("\n".join(errors))
        return group(**values)


def _parse_value(text: str, field: dataclasses.Field[Any], field_type: object) -> Any:
    metadata = field.metadata
    # Compose passes an unset variable on as an empty one.
    if not text.strip():
        if metadata["default"] is dataclasses.MISSING:
            raise ValueError(f"is not set. {metadata['doc']}")
        return metadata["default"]
    validators = [] if metadata["minimum"] is None else [validate.Range(min=metadata["minimum"])]
    try:
        value = _FIELD_CLASSES[field_type](validate=validators).deserialize(text)
    except ValidationError as error:
        raise ValueError(f"is invalid: {' '.join(error.messages)}") from None
    if field_type == list[str]:
        value = [part.strip() for part in value.split(",") if part.strip()]
    if metadata["secret"] and not _are_secrets_strong(
        value if isinstance(value, list) else [value]
    ):
        raise ValueError(
            f"is too weak: use {SECRET_LENGTH_MIN} or more random characters "
            "(`openssl rand -hex 32` makes one)."
        )
    return value


def _are_secrets_strong(secrets: list[str]) -> bool:
    return bool(secrets) and all(
        len(secret) >= SECRET_LENGTH_MIN and len(set(secret)) >= SECRET_DISTINCT_CHARACTERS_MIN
        for secret in secrets
    )


class HttpSettings(Settings):
    """Both services"""

    host: str = declare_setting("The address that the public listener binds.", default="127.0.0.1")
    port: int = declare_setting(
        "The API's port. In the sandbox the media server is on +1 and the mock providers on +2.",
        default=8000,
        minimum=1,
    )
    redis_url: str = declare_setting("Redis, as `redis://`, `rediss://` or `unix://`.")
    service_secret: str = declare_setting(
        "Lets the API call the media server's internal listener.", secret=True
    )
    trusted_proxies: int | None = declare_setting(
        "How many reverse proxies are in front of the service. `X-Forwarded-For` is trusted that "
        "far only, and 0 ignores it. While this is unset, forwarded requests get "
        "`proxy_not_configured`.",
        default=None,
        minimum=0,
    )
    socket_timeout_seconds: float = declare_setting(
        "How long a client of the API or back office may leave a response unread before its "
        "connection is closed.",
        default=60.0,
        minimum=0.1,
    )
    rate_limit_factor: float = declare_setting(
        "Multiplies every per-address, per-user and SMS code rate limit, for load tests.",
        default=1.0,
        minimum=0.001,
    )
