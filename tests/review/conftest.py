import itertools
import shutil

import pytest

import paraph
from helpers import LENIENT, manifest, signature


@pytest.fixture(scope="session")
def night(tmp_path_factory, enrolled, client):
    """A scan's summary. Items are called after their verdicts, and `match 3` is `match 2` sent again."""
    folder = tmp_path_factory.mktemp("night")
    images = {
        "match 1": (signature(folder, 1, 20), 100),
        "match 2": (signature(folder, 1, 21), 200),
        "mismatch 1": (signature(folder, 7, 0), 40),
        "mismatch 2": (signature(folder, 8, 0), 9000),
        "mismatch 3": (signature(folder, 9, 0), ""),
        "unreadable": (folder / "late.png", 60),
    }
    rows = [
        {"item": item, "path": path, "writer": "writer-01", "account": "0044", "amount": amount}
        | {"serial": n, "sequence": f"00{n}", "date": f"2025-03-0{n}", "branch": "=north"}
        for n, (item, (path, amount)) in enumerate(images.items(), 1)
    ]
    rows[-1]["returned"] = "yes"
    workspace = shutil.copytree(enrolled, folder / "workspace")
    first, again = (
        paraph.scan(workspace, manifest(folder / f"{name}.csv", own), budget=LENIENT, client=client)
        for name, own in [("first", rows), ("again", [rows[1] | {"item": "match 3"}])]
    )
    assert (first.verdicts["match"], first.verdicts["mismatch"], again.verdicts["match"]) == (2, 3, 1)
    return first


@pytest.fixture
def bank(night, tmp_path):
    return shutil.copytree(night.workspace, tmp_path / "bank")


@pytest.fixture
def decisions(tmp_path):
    """Writes a feedback file from rows of item, decision and, as far as given, reviewer, time and note."""
    numbers, columns = itertools.count(), ("item", "decision", "reviewer", "time", "note")
    return lambda *rows: manifest(
        tmp_path / f"decisions-{next(numbers)}.csv", [dict(zip(columns, row, strict=False)) for row in rows]
    )
