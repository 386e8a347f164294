"""Reads the product's source, for tests of its structure."""

import ast
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
PRODUCT_PACKAGES = ("api_server", "db", "media_socket_server", "payzer", "shared")


def get_module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


@cache
def parse_product_modules():
    """Return each module's syntax tree, by module name."""
    return {
        get_module_name(path): ast.parse(path.read_text())
        for package in PRODUCT_PACKAGES
        for path in sorted((ROOT / package).rglob("*.py"))
    }


def list_product_nodes(node_type):
    """Return `(module name, node)` for each node of `node_type`."""
    return [
        (module, node)
        for module, tree in parse_product_modules().items()
        for node in ast.walk(tree)
        if isinstance(node, node_type)
    ]


def get_called_name(call):
    """Return `f` for both `f()` and `module.f()`."""
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)
