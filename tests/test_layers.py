"""Imports follow the layout's one direction."""

import ast
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "pipeline/paraph"
LAYERS = [
    "archive",
    "finding",
    "synthetic",
    "features",
    "methods",
    "examination",
    "checks",
    "reports",
    "store",
    "workspace",
    "runtime",
    "enrolment",
    "scanning",
    "review",
    "evaluation",
    "maintenance",
    "workflows",
    "cli",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield [*node.module.split("."), node.names[0].name]
        elif isinstance(node, ast.Import):
            yield from ([*name.name.split("."), ""] for name in node.names)


def test_no_layer_imports_a_later_one_and_only_the_runtime_knows_dask():
    for rank, layer in enumerate(LAYERS):
        for path in (SOURCE / layer).rglob("*.py"):
            for package, module, *_ in imports(path):
                assert not (package == "paraph" and module in LAYERS[rank + 1 :]), path
                assert layer == "runtime" or package not in ("dask", "distributed"), path
