"""Python's table declarations and SQL function wrappers, against the migrated database."""

import ast
import importlib
import re
from collections import defaultdict
from typing import NamedTuple

import pytest
from sqlalchemy import TableClause

from tests.support.source_code import get_called_name, list_product_nodes

FETCH_FUNCTIONS = {"fetch_record", "fetch_records", "fetch_result", "fetch_value"}
BATCH_CLASSES = {"BatchConnection", "BatchedRead"}
QUALIFIED_NAME = re.compile(r"(?:api|office)\.\w+")
# Functions that are called in two ways, which cannot share a wrapper.
TWO_CALL_FORMS = {
    "api.check_clock": "by the services, and by `db`, which cannot import them",
    "api.execute_payments": "on the batch connection, and singly on a pooled one",
    "api.get_relay_wait_lock": "as the key of an advisory lock, and of its unlock",
    "api.is_currency_served": "alone, and as a predicate in a query",
    "api.is_payout_country_served": "alone, and as a predicate in a query",
}
CALLED_ONLY_FROM_SQL = {"api.enqueue_event"}
LIST_COLUMNS = """SELECT attrelid::regclass::text, array_agg(attname::text) FROM pg_attribute
    WHERE attnum > 0 AND NOT attisdropped GROUP BY attrelid"""
LIST_FUNCTIONS = """
    SELECT pronamespace::regnamespace || '.' || proname AS name, pronargdefaults AS default_count,
        ARRAY(
            SELECT argument.name FROM unnest(proargnames, proargmodes) AS argument (name, mode)
            WHERE coalesce(argument.mode, 'i') IN ('i', 'b')
        ) AS parameters
    FROM pg_proc WHERE pronamespace IN ('api'::regnamespace, 'office'::regnamespace)"""


class Wrapper(NamedTuple):
    location: str
    # None for positional arguments. A None element is a `**` expansion.
    keywords: list[str | None] | None


def find_wrappers():
    """Return the call sites of each SQL function, by its qualified name."""
    wrappers = defaultdict(list)
    for module, node in list_product_nodes(ast.Call | ast.Attribute):
        location = f"{module}:{node.lineno}"
        if isinstance(node, ast.Attribute):
            if match := re.fullmatch(rf"func\.({QUALIFIED_NAME.pattern})", ast.unparse(node)):
                wrappers[match[1]].append(Wrapper(location, None))
            continue
        literals = [str(value.value) for value in node.args if isinstance(value, ast.Constant)]
        if get_called_name(node) in BATCH_CLASSES and literals:
            wrappers[f"api.{literals[0]}"].append(Wrapper(location, None))
        if get_called_name(node) == "url_for":  # The back office's endpoints are `office.<page>`.
            continue
        for statement in (literal for literal in literals if literal.startswith("SELECT ")):
            for name in re.findall(rf"({QUALIFIED_NAME.pattern})\(", statement):
                wrappers[name].append(Wrapper(location, None))
        for name in filter(QUALIFIED_NAME.fullmatch, literals):
            keywords = [keyword.arg for keyword in node.keywords]
            is_direct = get_called_name(node) in FETCH_FUNCTIONS
            wrappers[name].append(Wrapper(location, keywords if is_direct else None))
    return dict(wrappers)


@pytest.fixture(scope="module")
def wrappers():
    return find_wrappers()


@pytest.fixture(scope="module")
def functions(running_harness):
    return {function.name: function for function in running_harness.run_sql(LIST_FUNCTIONS)}


@pytest.fixture(scope="module")
def table_calls():
    return [
        (module, call)
        for module, call in list_product_nodes(ast.Call)
        if getattr(call.func, "id", None) == "table"
    ]


def test_each_table_is_declared_once(table_calls):
    locations = defaultdict(list)
    for module, call in table_calls:
        if isinstance(call.args[0], ast.Constant):
            schemas = [keyword.value.value for keyword in call.keywords if keyword.arg == "schema"]
            locations[".".join([*schemas, call.args[0].value])].append(module)
    assert "users" in locations
    assert {name: modules for name, modules in locations.items() if len(modules) > 1} == {}


def test_declared_columns_exist(running_harness, table_calls):
    columns = dict(running_harness.run_sql(LIST_COLUMNS))
    declared = {
        (value.fullname, name)
        for module in {module for module, _ in table_calls}
        for value in vars(importlib.import_module(module)).values()
        if type(value) is TableClause
        for name in value.c.keys()  # noqa: SIM118 - iterating yields columns, not names
    }
    assert ("cards", "balance_minor") in declared
    assert {
        (table, name) for table, name in declared if name not in columns.get(table, ())
    } == set()


def test_each_sql_function_has_a_wrapper(functions, wrappers):
    assert set(functions) - CALLED_ONLY_FROM_SQL == set(wrappers)


def test_sql_function_has_one_wrapper_per_call_form(wrappers):
    site_counts = {name: len(sites) for name, sites in wrappers.items() if len(sites) > 1}
    assert site_counts == dict.fromkeys(TWO_CALL_FORMS, 2)


def list_keyword_calls(functions, wrappers):
    """Return `(function, keywords)` for each wrapper that passes its arguments by name."""
    return [
        (functions[name], site.keywords)
        for name, sites in wrappers.items()
        for site in sites
        if site.keywords is not None
    ]


def test_wrapper_arguments_exist(functions, wrappers):
    unknown = [
        f"{function.name}(p_{keyword})"
        for function, keywords in list_keyword_calls(functions, wrappers)
        for keyword in keywords
        if keyword and f"p_{keyword}" not in function.parameters
    ]
    assert unknown == []


def test_wrapper_passes_every_required_argument(functions, wrappers):
    missing = [
        f"{function.name}({parameter})"
        for function, keywords in list_keyword_calls(functions, wrappers)
        for parameter in function.parameters[: len(function.parameters) - function.default_count]
        if None not in keywords and parameter.removeprefix("p_") not in keywords
    ]
    assert missing == []
