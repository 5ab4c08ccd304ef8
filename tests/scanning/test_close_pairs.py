"""Cheques on which the finder takes two signatures for one, so that the account's models must tell."""

import shutil

import pytest
from PIL import Image

import paraph
from finding.scenes import overlap, signed_twice
from helpers import manifest, opened, outcomes, results, table, verdicts
from paraph.finding.find import find_signatures
from paraph.store.tables import REFERENCES, SIGNATURES
from paraph.synthetic.signatures import draw_signature
from paraph.types import Box

#: Genuine synthetic signatures pass at this budget, and neither two together nor half of one.
BUDGET = 0.2
#: Each item's two takes and its amount.
CHEQUES = {
    "both": ((1, 20), (2, 20), 500),
    "both, where one is enough": ((2, 21), (1, 21), 50),
    "one twice": ((1, 22), (1, 23), 500),
    "one and a stranger": ((1, 24), (9, 0), 500),
    "one and a stranger, where one is enough": ((1, 25), (9, 1), 50),
}


def cheque(folder, item, first, second, amount, **placing):
    page, boxes = signed_twice(draw_signature(*first), draw_signature(*second), **placing)
    Image.fromarray(page).save(path := folder / f"{item}.png")
    return {"item": item, "path": path, "account": "100", "amount": amount}, page, boxes


@pytest.fixture(scope="module")
def first_scan(tmp_path_factory, enrolled, client):
    """`writer-01` and `writer-02` share account 100, and must both sign above 100. `writer-03` has 300."""
    folder = tmp_path_factory.mktemp("pairs")
    workspace = shutil.copytree(enrolled, folder / "workspace")
    changes = [{"account": "100", "writer": f"writer-0{n}"} for n in (1, 2)]
    changes += [{"account": "100", "two_signatures_above": 100}, {"account": "300", "writer": "writer-03"}]
    paraph.accounts(workspace, manifest(folder / "accounts.csv", changes), client=client)
    rows, pages, boxes = zip(*(cheque(folder, item, *rest) for item, rest in CHEQUES.items()), strict=True)
    assert all(len(find_signatures(page).signatures) == 1 for page in pages)
    rows += (cheque(folder, "sole", (3, 20), (4, 21), 50)[0] | {"account": "300"},)
    return (
        paraph.scan(workspace, manifest(folder / "items.csv", rows), budget=BUDGET, client=client),
        rows,
        boxes,
    )


@pytest.fixture
def workspace(first_scan, tmp_path):
    return shutil.copytree(first_scan[0].workspace, tmp_path / "workspace")


def test_only_two_different_signatories_make_a_pair(first_scan):
    report, _, boxes = first_scan
    assert [item for item, verdict in verdicts(report).items() if verdict == "match"] == list(CHEQUES)[:2]
    listed = {row["writer"]: row for row in table(report, "signatures.csv") if row["item"] == "both"}
    for writer, box in zip(("writer-01", "writer-02"), boxes[0], strict=True):
        assert overlap(box, [int(listed[writer][edge]) for edge in Box._fields]) > 0.9


def test_a_sole_signatorys_cheque_is_not_read_as_a_pair(workspace):
    assert {row.item for row in opened(workspace).current(SIGNATURES) if row.in_pair} == set(CHEQUES)


def test_rescoring_verifying_and_analysis_agree_with_the_scan(first_scan, workspace, client):
    report, rows, _ = first_scan
    assert outcomes(paraph.rescore(workspace, budget=BUDGET, client=client)) == outcomes(report)
    result = paraph.verify(workspace, rows[0]["path"], account="100", amount=500, budget=BUDGET)
    assert (result.verdict, result.score) == ("match", float(results(report)["both"]["score"]))
    assert list(paraph.open_features(workspace).load()["item"].values).count("both") == 2


def test_a_signature_that_is_lifted_from_a_pair_is_a_copy(workspace, client, tmp_path):
    row = cheque(tmp_path, "lifted", (2, 30), CHEQUES["both"][0], 500, design=3)[0]
    found = results(
        paraph.scan(workspace, manifest(tmp_path / "items.csv", [row]), budget=BUDGET, client=client)
    )
    assert (found["lifted"]["verdict"], found["lifted"]["copy_of"]) == ("copied", "both")


def test_a_confirmed_pair_teaches_a_writer_their_own_part(first_scan, workspace, client, tmp_path):
    decisions = [{"item": "both", "decision": "genuine", "writer": "writer-02"}]
    paraph.feedback(workspace, manifest(tmp_path / "decisions.csv", decisions), client=client)
    (confirmed,) = (row for row in opened(workspace).current(REFERENCES) if row.origin == "confirmed")
    assert overlap(confirmed.found, first_scan[2][0][1]) > 0.9
