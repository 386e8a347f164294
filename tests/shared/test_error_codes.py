"""`ErrorCode` against every use of an error code in SQL and Python."""

import ast
import re

import pytest

from shared.error_codes import ErrorCode
from tests.support.source_code import ROOT, list_product_nodes

# A literal that is passed to an error function, or assigned to an error variable or constraint.
ERROR_LITERAL = re.compile(
    r"(?:(?:build|raise)_error\(\s*|CONSTRAINT = |error\w* :?= (?:coalesce\([\w.]+, )?)'(\w+)'"
)
# Any other snake_case result may reach an error function through a variable or a return value.
RESULT_LITERAL = re.compile(r"(?:\bTHEN|\bELSE|\bRETURN|:=)\s+'([a-z]+(?:_[a-z]+)+)'")
# Payment resolution and quoting replace this marker with an error code.
INTERNAL_CODES = {"wrong_currency"}
# Results that are data and not errors.
DATA_LITERALS = {
    "bank_account",
    "deposit_return",
    "method_disputed",
    "no_fit",
    "no_reference",
    "possible_duplicate",
    "withdrawal_return",
}


def find_error_literals(sql):
    sql = re.sub(r"--.*", "", sql)
    return {*ERROR_LITERAL.findall(sql), *(set(RESULT_LITERAL.findall(sql)) - DATA_LITERALS)}


@pytest.fixture(scope="module")
def sql_error_literals():
    paths = (ROOT / "db" / "functions").rglob("*.sql")
    return {literal for path in paths for literal in find_error_literals(path.read_text())}


@pytest.mark.parametrize(
    "sql",
    [
        "PERFORM core.raise_error(\n'no_such_code')",
        "RETURN core.build_error('no_such_code')",
        "RAISE USING CONSTRAINT = 'no_such_code'",
        "t.error_code := coalesce(t.error_code, 'no_such_code')",
        "SELECT CASE WHEN is_late\n THEN 'no_such_code' END",
        "SELECT CASE WHEN is_late THEN NULL ELSE 'no_such_code' END",
        "RETURN 'no_such_code'",
    ],
)
def test_each_sql_error_form_is_detected(sql):
    assert find_error_literals(sql) == {"no_such_code"}


def test_every_sql_error_literal_is_an_error_code(sql_error_literals):
    assert sql_error_literals - set(ErrorCode) - INTERNAL_CODES == set()


def test_every_error_code_is_used(sql_error_literals):
    """A code that only appears in a route's documented `errors` list counts as unused."""
    documented = {
        node
        for _, parent in list_product_nodes(ast.keyword | ast.Assign)
        if getattr(parent, "arg", None) == "errors"
        or (isinstance(parent, ast.Assign) and isinstance(parent.value, ast.Tuple | ast.List))
        for node in ast.walk(parent)
    }
    python_codes = {
        ErrorCode[node.attr]
        for _, node in list_product_nodes(ast.Attribute)
        if getattr(node.value, "id", None) == "ErrorCode" and node not in documented
    }
    assert set(ErrorCode) - python_codes - sql_error_literals == set()
