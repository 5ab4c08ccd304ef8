"""Damage to references, mandates and decisions, which no archive can make good."""

import shutil

import pytest

import paraph
from helpers import LENIENT, manifest, opened, signature
from paraph.store.keys import ALL_KEYS
from paraph.workspace.writers import references as in_use


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory, enrolled, references, client):
    """A confirmed item was marked forged, and then `writer-02` got a limit and lost a reference."""
    folder = tmp_path_factory.mktemp("reviewed")
    workspace = shutil.copytree(enrolled, folder / "workspace")
    rows = [
        {"item": item, "path": signature(folder, 1, 20 + n), "writer": "writer-01"}
        for n, item in enumerate("xy")
    ]
    paraph.scan(workspace, manifest(folder / "items.csv", rows), tables_only=True, client=client)
    for word, items, day in [("genuine", "x", 1), ("forged", "xy", 2)]:
        marks = [{"item": item, "decision": word, "time": f"2025-04-0{day}"} for item in items]
        paraph.feedback(workspace, manifest(folder / f"{word}.csv", marks), client=client)
    kept = sorted((references / "writer-02").iterdir())[1:]
    rows = [{"path": path, "writer": "writer-02", "limit": 500} for path in kept]
    paraph.enrol(workspace, manifest(folder / "limited.csv", rows), replace=True, client=client)
    return folder


@pytest.fixture
def workspace(reviewed, tmp_path):
    return shutil.copytree(reviewed / "workspace", tmp_path / "workspace")


def lose(workspace, table, command):
    """Delete what the last run of this command wrote to a table."""
    store = opened(workspace)
    runs = sorted(store.snapshot.all("run").values(), key=lambda run: run["began"])
    last = [run["name"] for run in runs if run["command"] == command][-1]
    shutil.rmtree(workspace / "segments" / table / last)


def counts(workspace):
    return {writer: len(used) for writer, used in in_use(opened(workspace), ALL_KEYS).items()}


def test_no_withdrawn_reference_comes_back(workspace, reviewed, client):
    before = counts(workspace)
    lose(workspace, "references", "learn")
    lose(workspace, "references", "enrol")
    (advice,) = paraph.repair(workspace, client=client).to_do
    assert "Enrol all references" in advice
    assert counts(workspace) == {writer: 5 for writer in before if writer != "writer-02"}
    assert (
        paraph.verify(workspace, signature(reviewed, 2, 20), writer="writer-02").verdict == "unknown-writer"
    )
    paraph.enrol(workspace, reviewed / "limited.csv", replace=True, client=client)
    assert counts(workspace) == before


def test_no_limit_is_lifted(workspace, reviewed, client):
    def verdict(amount):
        image = signature(reviewed, 2, 20)
        return paraph.verify(workspace, image, writer="writer-02", amount=amount, budget=LENIENT).verdict

    lose(workspace, "mandates", "enrol")
    assert "Mandates were lost" in paraph.repair(workspace, client=client).to_do[0]
    assert verdict(600) == "unknown-writer"
    paraph.enrol(workspace, reviewed / "limited.csv", client=client)
    assert (verdict(500), verdict(600)) == ("match", "outside-mandate")


def test_no_forged_image_is_forgotten(workspace, reviewed, client):
    lose(workspace, "decisions", "feedback")
    assert "Decisions were lost" in paraph.repair(workspace, client=client).to_do[0]
    taken = paraph.feedback(workspace, reviewed / "genuine.csv", client=client)
    assert (taken.recorded, taken.references_added) == (1, 0)
    for take in (20, 21):
        result = paraph.verify(workspace, signature(reviewed, 1, take), writer="writer-01", budget=LENIENT)
        assert result.verdict == "copied" and "marked forged" in result.detail
