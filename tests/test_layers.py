"""Imports follow the layout's one direction."""

import ast
from pathlib import Path

import paraph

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
    "analysis",
    "runtime",
    "enrolment",
    "scanning",
    "review",
    "calibrating",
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
        paths = [*(SOURCE / layer).rglob("*.py"), *SOURCE.glob(f"{layer}.py")]
        assert paths, layer
        for path in paths:
            for package, module, *_ in imports(path):
                assert not (package == "paraph" and module in LAYERS[rank + 1 :]), path
                assert package != "distributed" or layer == "runtime", path
                assert package != "dask" or layer in ("runtime", "analysis"), path


def test_every_folder_has_its_layer_and_no_verb_hides_one():
    folders = {path.parent.name for path in SOURCE.glob("*/__init__.py")}
    assert folders <= set(LAYERS)
    assert not (folders | {path.stem for path in SOURCE.glob("*.py")}) & set(paraph.__all__)


def test_only_zarrs_public_modules_are_imported():
    used = {
        module for path in SOURCE.rglob("*.py") for package, module, *_ in imports(path) if package == "zarr"
    }
    assert used <= {"", "api", "buffer", "codecs", "storage"}
