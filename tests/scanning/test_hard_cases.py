"""Real signatures on images that are hard to read or to judge."""

import csv

import paraph
from helpers import manifest


def read(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_each_gets_its_expected_verdict(shared_data, tmp_path, client):
    folder, workspace = shared_data / "hard-cases", tmp_path / "workspace"
    cases = [row for row in read(folder / "cases.csv") if row["expected"] in set(paraph.Verdict)]
    writers = {row["writer"] for row in cases}
    references = [
        row | {"path": shared_data / "cedar" / row["path"]}
        for row in read(shared_data / "cedar/references.csv")
        if row["writer"] in writers
    ]
    paraph.enrol(workspace, manifest(tmp_path / "references.csv", references), client=client)
    found = {
        row["path"]: paraph.verify(workspace, folder / row["path"], writer=row["writer"]) for row in cases
    }
    assert {path: one.verdict for path, one in found.items()} == {
        row["path"]: row["expected"] for row in cases
    }
