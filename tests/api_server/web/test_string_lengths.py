import pytest
from marshmallow import Schema, fields

from api_server.web.routing import load_payload
from shared.errors import ApiError


class UnreachableField(fields.String):
    def _deserialize(self, *_, **__):
        raise AssertionError("an oversized string reached the field")


@pytest.mark.parametrize("value", ["x" * 2049, ["x" * 2049]])
def test_oversized_string_is_rejected_before_its_field_parses_it(value):
    field = fields.List(UnreachableField()) if isinstance(value, list) else UnreachableField()
    with pytest.raises(ApiError, match="name: Too long: it has 2049 characters"):
        load_payload(Schema.from_dict({"name": field})(), {"name": value})


def test_signup_with_64_kb_of_combining_marks_names_the_field(harness):
    name = "a" + "\u0301\u0316" * 5000
    payload = {"phone": harness.generate_phone(), "code": "123456", "pin": "135790", "name": name}
    assert list(harness.create_client().post("/v1/auth/signup", payload).json()["errors"]) == [
        "name"
    ]
