"""What a release stored must open, whole, in every later one.

`format-1.zip` was made from the demo's data: the joint account's two writers, the cash letter's cheques, one
confirmed item, and one stamp. Never make it again; a new format gets a file of its own beside it.
"""

import zipfile
from pathlib import Path

import pytest

import paraph
from helpers import results, signature


@pytest.fixture
def workspace(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as stored:
        stored.extractall(tmp_path / "workspace")
    return tmp_path / "workspace"


def test_format_1_opens_and_scores_as_it_did(workspace, client, tmp_path):
    status = paraph.status(workspace, verify=True, client=client)
    assert (status.format, status.damage, status.writers, status.model_version) == (1, [], 2, 2)
    assert all(size.rows for size in status.tables.values())

    stored = results(paraph.report(workspace, client=client))
    rescored = results(paraph.rescore(workspace, model_version=1, client=client))
    assert len(stored) == status.items > 40
    assert {"match", "outside-mandate", "unknown-writer"} <= {row["verdict"] for row in stored.values()}
    for item, row in stored.items():
        assert rescored[item]["verdict"] == row["verdict"]
        assert float(rescored[item]["score"] or 0) == pytest.approx(float(row["score"] or 0), abs=0.01)
    # New features must fit the stored models, too.
    assert paraph.identify(workspace, signature(tmp_path, 7, 0)).writer == "writer-07"
