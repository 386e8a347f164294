"""Fuzzes every route with schemathesis, authenticated: no 5xx, and no response outside the schema.

Generated requests alone seldom get past `not_found`, so the benchmark's scenarios provide the
state. Before a scenario calls a route, that route's generated cases are merged with the call's
real user, ids and body, and sent.

For a longer run: FUZZ_SEED=2 FUZZ_CASES=500 pytest -s tests/resilience/test_contract_fuzz.py
"""

import os
import random
import re
import uuid
from collections import Counter, deque
from contextlib import suppress
from urllib.parse import parse_qsl, quote

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.core.control import SkipTest
from schemathesis.core.failures import FailureGroup

from api_server.web.fields import ID_PATTERN
from payzer.client import Client
from tools.scenarios.registry import SCENARIOS
from tools.scenarios.runner import ScenarioRunner, TimedClient

SEED = int(os.environ.get("FUZZ_SEED", 1))
CASES_PER_ROUTE = int(os.environ.get("FUZZ_CASES", 20))
# A write may consume its state, as paying a request does, so the scenario restarts this often.
WRITES_PER_SCENARIO_RUN = 20
SESSION_ENDING_ERRORS = ("session_ended", "pin_locked")
CHECKS = (
    *("not_a_server_error", "status_code_conformance", "content_type_conformance"),
    *("response_headers_conformance", "response_schema_conformance"),
)
# Values that Python, PostgreSQL or a provider's format reads differently from the others.
EDGE_VALUES = [
    *(None, True, 0, -1, 1, 2**31, 10**15, 2**63, 1.0, 1e308, [], [None], [2**63, -1], {}),
    *("", " ", "\0", "a\0", "\n", "%", "\\", "'", "<&>", "ß" * 35, "\uffff", "\U0001f4b8" * 140),
    *("²", "१२३४५६", "9" * 40, "NaN", "JPY", "KWD", "XXX", "+0", "+800 1234 5678", "../x"),
    *("0001-01-01", "9999-12-31T23:59:59-23:59", "0000-00", "9999-12", "x" * 3000),
]


class ScenarioStateChanged(Exception):
    """Aborts a scenario whose users and objects a fuzzed write may have changed."""


def generate_cases(operation):
    """Cases that fit the operation's schema and cases that break it, in a seeded order."""
    cases = []
    counts = dict.fromkeys(GenerationMode, CASES_PER_ROUTE // 2)
    if not (len(operation.body) or len(operation.query)):
        # Any text fits a path's schema, so nothing breaks it, and there is little to vary.
        counts = {GenerationMode.POSITIVE: CASES_PER_ROUTE // 5}

    for mode, count in counts.items():

        @seed(f"{SEED} {operation.label}")
        @settings(
            max_examples=max(1, count),
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(mode))
        def collect_case(case):
            cases.append(case)

        try:
            collect_case()
        except Unsatisfiable, SkipTest:
            assert mode is GenerationMode.NEGATIVE, "only negative generation may be unsatisfiable"
    random.Random(SEED).shuffle(cases)
    return cases


class Route:
    """An operation of the contract, and its cases that are yet to be sent."""

    def __init__(self, operation):
        self.operation = operation
        self.random = random.Random(f"{SEED} {operation.label}")
        self.cases = deque(generate_cases(operation))
        self.succeeded = False
        self._path = re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", operation.path))
        self._generated = {
            part: [value for case in self.cases if isinstance(value := getattr(case, part), dict)]
            for part in ("path_parameters", "query", "body")
        }

    def merge_case(self, case, path, query, body, known_ids):
        """Mostly the real call with a field or two changed, and sometimes the case as it is."""
        real = {"path_parameters": self._path.fullmatch(path).groupdict(), "query": query}
        if case.media_type == "application/json":
            real["body"] = body or {}
        targets = [part for part in real if any(self._generated[part])]
        target = self.random.choice([*targets, *targets[1:]] or [None])
        for part, values in real.items():
            if part != target:
                setattr(case, part, values)
            elif self.random.random() < 0.75:
                setattr(case, part, self._mutate_fields(part, values, known_ids))
        if "Idempotency-Key" in case.headers and self.random.random() < 0.9:
            case.headers["Idempotency-Key"] = str(uuid.uuid4())

    def _mutate_fields(self, part, real, known_ids):
        changed, choose = dict(real), self.random.choice
        for _ in range(choose((1, 1, 2))):
            source = choose([values for values in (real, *self._generated[part]) if values])
            name = choose(sorted(source))
            values = [source[name], source[name], choose(EDGE_VALUES)]
            if name.endswith(("_id", "_of")) and known_ids:
                values += [choose(known_ids)] * 2
            changed[name] = choose(values)
            if part == "path_parameters":
                changed[name] = quote(str(changed[name]), safe="") or "-"
        return changed


class Fuzzer(ScenarioRunner):
    def __init__(self, harness):
        super().__init__(harness.stack)
        self.generate_phone = harness.generate_phone
        self.outcomes, self.failures = Counter(), {}
        self._contract = harness.contract
        self._known_ids = []
        schema = schemathesis.openapi.from_dict(harness.contract.document)
        schema.config.generation.update(with_security_parameters=False)
        schemathesis.checks.load_all_checks()
        self._checks = [getattr(schemathesis.checks, name) for name in CHECKS]
        self.fuzzed = {
            name: Route(schema[name.split()[1]][name.split()[0]]) for name in self.routes
        }

    def run_scenarios(self):
        for scenario in SCENARIOS:
            while True:
                self._known_ids.clear()
                with suppress(ScenarioStateChanged):
                    scenario(self)
                    break

    def intercept_request(self, client, method, target, body=None, **options):
        """Replaces a scenario's call: sends the route's cases, and then the call itself."""
        path, _, query = target.partition("?")
        name = next(
            label for label, pattern in self.routes.items() if pattern.fullmatch(f"{method} {path}")
        )
        route, query = self.fuzzed[name], dict(parse_qsl(query)) | options.get("params", {})
        headers = dict(options.get("headers", {}))
        if client.tokens:
            headers["Authorization"] = f"Bearer {client.tokens['access_token']}"
        count = (
            len(route.cases) if method == "GET" else min(len(route.cases), WRITES_PER_SCENARIO_RUN)
        )
        for _ in range(count):
            case = route.cases.popleft()
            route.merge_case(case, path, query, body, self._known_ids)
            if self._send_case(client, route, case, headers) in SESSION_ENDING_ERRORS:
                break
        if count and method != "GET":
            raise ScenarioStateChanged
        response = Client.request(client, method, target, body, **options)
        self._contract.validate_response(method, path, response)
        route.succeeded |= response.ok
        self._known_ids += re.findall(ID_PATTERN, response.content.decode("latin-1"))
        return response

    def _send_case(self, client, route, case, headers):
        sent = case.as_transport_kwargs(self.stack.api_url, headers)
        # Their own session, for its cookies.
        response = client._session.request(**sent, timeout=30, allow_redirects=False)
        code = response.status_code if response.ok else response.json()["code"]
        self.outcomes[code] += 1
        try:
            case.validate_response(response, checks=self._checks)
            documented = self._contract.document["paths"][case.path][case.method.lower()]
            codes = documented["responses"][str(response.status_code)].get("x-error-codes")
            assert response.ok or code in codes, "the contract does not list this code"
        except (FailureGroup, AssertionError) as failure:
            reasons = getattr(failure, "exceptions", [failure])
            self.failures.setdefault(
                f"{route.operation.label}: {code}", f"{case!r:.600} {reasons[0]!s:.600}"
            )
        return code


def test_fuzzed_requests_return_no_5xx_and_match_the_openapi_document(harness, monkeypatch):
    fuzzer = Fuzzer(harness)
    monkeypatch.setattr(
        TimedClient, "request", lambda *call, **more: fuzzer.intercept_request(*call, **more)
    )
    fuzzer.run_scenarios()
    print(f"Seed {SEED}: {fuzzer.outcomes.total()} cases at {len(fuzzer.fuzzed)} routes.")
    print(fuzzer.outcomes)
    assert not fuzzer.failures, "\n".join(map(": ".join, fuzzer.failures.items()))
    unreached = [
        name for name, route in fuzzer.fuzzed.items() if route.cases or not route.succeeded
    ]
    assert unreached == [], "no scenario in tools/scenarios/ uses these"
    # At least 5% of the cases must pass validation, or merging has stopped working.
    succeeded = sum(fuzzer.outcomes[status] for status in (200, 201, 202, 204))
    assert succeeded > fuzzer.outcomes.total() / 20
