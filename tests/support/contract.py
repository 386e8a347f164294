"""Validates every response in the tests against the OpenAPI document."""

import re
from functools import cache

import jsonschema_rs


class Contract:
    def __init__(self, document):
        self.document = document
        self._paths = [
            (re.compile(re.sub(r"\{\w+\}", "[^/]+", path)), path)
            for path in sorted(document["paths"], key=lambda path: path.count("{"))
        ]
        self._get_validator = cache(self._get_validator)

    def validate_response(self, method, path, response):
        template = next((name for pattern, name in self._paths if pattern.fullmatch(path)), None)
        operation = self.document["paths"].get(template, {}).get(method.lower())
        if operation is None:
            return
        call = f"{method} {path} returned {response.status_code}"
        assert response.status_code != 500, call
        documented = operation["responses"].get(str(response.status_code))
        assert documented, f"{call}, which is not in the contract: {response.text}"
        if "content" not in documented:
            return
        media_type = response.headers["Content-Type"].partition(";")[0]
        assert media_type in documented["content"], f"{call} as {media_type}"
        if media_type.endswith("json"):
            self._get_validator(template, method, response.status_code, media_type).validate(
                response.json()
            )
        if not response.ok:
            assert response.json()["code"] in documented["x-error-codes"], (
                f"{call}: {response.text}"
            )

    def _get_validator(self, template, method, status, media_type):
        documented = self.document["paths"][template][method.lower()]["responses"][str(status)]
        schema = documented["content"][media_type].get("schema", {})
        return jsonschema_rs.Draft202012Validator(
            schema | {"components": self.document["components"]}
        )
