"""Items with more than one signature, and the finder's doubts."""

import os
import shutil
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest

import panels
import paraph
from helpers import LENIENT, copy_of, manifest, opened, results, signature, table, verdicts
from paraph.reports.queue.pictures import Drawing
from paraph.reports.rendering import data_url
from paraph.runtime.cluster import connect
from paraph.store.keys import writer_key
from paraph.store.tables import REFERENCES, SIGNATURES
from paraph.types import Box

# The decoder's process finds signatures, so that is where the stand-in must go.
IN_THE_DECODER = """
import sys
if "paraph.runtime.decoder" in sys.orig_argv:
    import panels
    panels.find.find_signatures = panels.find_signatures
"""
JOINT = {"account": "100", "amount": 10}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(IN_THE_DECODER)
    with pytest.MonkeyPatch.context() as patch, connect({"workers": 1, "dashboard": "127.0.0.1:0"}) as client:
        client.run(os.putenv, "PYTHONPATH", os.pathsep.join([str(folder), *sys.path]))
        patch.setattr("paraph.examination.find_signatures", panels.find_signatures)
        yield client


@pytest.fixture(scope="module")
def joint(tmp_path_factory, enrolled, references, client):
    """`writer-01` holds account 100, and `writer-02` may sign on it up to 500."""
    folder = tmp_path_factory.mktemp("joint")
    terms = {"writer-01": {"two_signatures_above": 9000}, "writer-02": {"limit": 500}}
    rows = [
        {"path": path, "writer": writer, "account": "100"} | own
        for writer, own in terms.items()
        for path in (references / writer).iterdir()
    ]
    workspace = shutil.copytree(enrolled, folder / "workspace")
    paraph.enrol(workspace, manifest(folder / "mandates.csv", rows), budget=LENIENT, client=client)
    return workspace


@pytest.fixture
def workspace(joint, tmp_path):
    return shutil.copytree(joint, tmp_path / "workspace")


@pytest.fixture
def page(tmp_path):
    """Makes the row of a page that shows these takes, each a writer and a number, or else these files."""

    def row(item, *takes, **finding):
        crops = [take if isinstance(take, Path) else signature(tmp_path, *take) for take in takes]
        return {"item": item, "path": panels.page(tmp_path / f"{item}.png", *crops, **finding)}

    return row


@pytest.fixture
def scan(workspace, cluster, tmp_path):
    return lambda *rows: paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), client=cluster)


def panel(row):
    return int(row["y0"]) // panels.HEIGHT


def listed(report):
    """Each item's signatures, the deciding one first."""
    by_item = defaultdict(list)
    for row in table(report, "signatures.csv"):
        by_item[row["item"]].append(row)
    return by_item


def test_the_best_fit_decides_and_all_are_listed_and_stored(workspace, page, scan, cluster, tmp_path):
    own = {"writer": "writer-03"}
    rows = [
        page("second", (9, 0), (3, 20), confidences=(90, 60)) | own,
        page("neither", (9, 1), (8, 0)) | own,
        page("unknown", (9, 2), (8, 1), confidences=(90, 60)) | {"writer": "nobody"},
        page("coarse", (3, 21), (3, 22), remark="coarse") | own,
        page("doubted", (9, 3), remark="doubt") | own,
        page("doubted match", (3, 23), remark="doubt") | own,
        {"item": "lost", "path": "lost.png"} | own,
    ]
    report = scan(*rows)
    found, signatures = results(report), listed(report)
    assert verdicts(report) == {
        "second": "match",
        "neither": "mismatch",
        "unknown": "unknown-writer",
        "coarse": "poor-image",
        "doubted": "mismatch",
        "doubted match": "match",
        "lost": "unreadable",
    }
    header = Path(report.report, "signatures.csv").read_text().splitlines()[0]
    assert header.startswith("item,x0,y0,x1,y1,writer,score,confidence,deciding")
    deciding, other = signatures["second"]
    assert [(panel(row), row["confidence"], row["deciding"]) for row in (deciding, other)] == [
        (1, "0.6", "True"),
        (0, "0.9", "False"),
    ]
    assert all(deciding[name] == found["second"][name] for name in ("writer", "score", *Box._fields))
    assert float(other["score"]) < float(found["second"]["threshold"])
    assert [(panel(row), row["score"]) for row in signatures["unknown"]] == [(0, ""), (1, "")]
    assert [(panel(row), row["score"]) for row in signatures["coarse"]] == [(0, ""), (1, "")]
    assert found["coarse"]["x0"] == "" and "lost" not in signatures
    assert found["doubted"]["detail"].lower() == f"{panels.DOUBT}."
    assert (
        "unsure" not in found["doubted match"]["detail"] and "of 2 signatures" in found["neither"]["detail"]
    )

    result = paraph.verify(workspace, rows[0]["path"], **own)
    assert (result.score, result.y0) == (float(deciding["score"]), int(deciding["y0"]))
    assert paraph.identify(workspace, rows[0]["path"]).writer == "writer-03"
    assert paraph.identify(workspace, rows[3]["path"]).candidates == []
    features = paraph.open_features(workspace).load()
    assert Counter(features["item"].values) == {
        "second": 2,
        "neither": 2,
        "unknown": 2,
        "doubted": 1,
        "doubted match": 1,
    }

    for row in rows[:-1]:
        row["path"].unlink()
    again = paraph.rescore(workspace, client=cluster)
    assert listed(again) == signatures and results(again)["doubted"]["detail"] == found["doubted"]["detail"]


def test_the_page_shows_every_signature_and_the_deciding_one_first(workspace, page, scan, cluster):
    scan(page("second", (9, 0), (3, 20)) | {"writer": "writer-03"})
    store = opened(workspace)
    html = Path(paraph.report(workspace, client=cluster).report, "index.html").read_text()
    stranger, own = (
        html.index(data_url(Drawing(ink).picture)) for ink in store.inks(store.current(SIGNATURES))
    )
    assert own < stranger and "Signature 2" in html


def test_a_second_signature_opens_no_way_past_a_mandate(page, scan):
    found = results(
        scan(
            page("beside a stranger", (9, 0), (2, 20)) | JOINT | {"amount": 600},
            page("twice", (2, 21), (2, 22)) | JOINT | {"amount": 600},
            page("holder twice", (1, 20), (1, 21)) | JOINT | {"amount": 9001},
            page("holder and stranger", (1, 22), (9, 1)) | JOINT | {"amount": 9001},
        )
    )
    assert [row["verdict"] for row in found.values()] == ["outside-mandate"] * 4


def test_a_second_try_at_a_signature_lowers_both_scores_and_a_stranger_does_not(workspace, page, cluster):
    def score(*takes):
        return paraph.verify(workspace, page("tries", *takes)["path"], writer="writer-03").score

    first, second = score((3, 20)), score((3, 21))
    assert score((3, 20), (9, 0)) == first
    assert score((3, 20), (3, 21)) == pytest.approx(max(first, second) - 0.45, abs=0.01)


def test_two_signatures_must_be_two_signatories_each_within_their_mandate(
    workspace, page, scan, cluster, tmp_path
):
    changes = manifest(tmp_path / "changes.csv", [{"account": "100", "two_signatures_above": 200}])
    paraph.accounts(workspace, changes, client=cluster)
    cases = {
        "both": ([(1, 20), (2, 20)], 500, "like the references of writer-0"),
        "both and a stranger": ([(9, 0), (1, 21), (2, 21)], 500, "like the references of writer-0"),
        "over a limit": ([(1, 22), (2, 22)], 501, "writer-02 may sign for up to 500"),
        "one": ([(1, 23)], 500, "It bears one"),
        "one twice": ([(1, 24), (1, 25)], 500, "Both are like"),
        "one and a stranger": ([(1, 26), (9, 1)], 500, "second signature fits no signatory"),
    }
    found = results(
        scan(*(page(item, *takes) | JOINT | {"amount": n} for item, (takes, n, _) in cases.items()))
    )
    for item, (*_, words) in cases.items():
        assert found[item]["verdict"] == ("match" if item.startswith("both") else "outside-mandate")
        assert words in found[item]["detail"]


def test_a_cosignature_that_is_needed_is_no_rival(workspace, page, cluster):
    both = page("both", (1, 20), (2, 20))["path"]
    needed, spare = (paraph.verify(workspace, both, account="100", amount=amount) for amount in (9001, 10))
    assert needed.score == paraph.verify(workspace, both, writer=needed.writer).score > spare.score


def test_one_person_who_is_enrolled_twice_is_not_two_signatories(workspace, page, scan, cluster, tmp_path):
    rows = [
        {"path": signature(tmp_path, 1, take), "writer": "again", "account": "100"} for take in range(40, 45)
    ]
    paraph.enrol(workspace, manifest(tmp_path / "again.csv", rows), client=cluster)
    pairs = [page(f"{take}", (1, take), (1, take + 10)) | JOINT | {"amount": 9001} for take in range(20, 26)]
    assert set(verdicts(scan(*pairs)).values()) == {"outside-mandate"}


def test_a_second_signature_opens_no_way_past_the_copy_check(workspace, page, scan, cluster, tmp_path):
    own = {"writer": "writer-03"}
    takes = [signature(tmp_path, 3, take) for take in range(20, 26)]
    worst, *_, best = sorted(takes, key=lambda take: paraph.verify(workspace, take, **own).score)
    # The original does not decide its own cheque, and the copy is not the best on its own.
    scan(page("original", signature(tmp_path, 3, 30), worst) | own | {"date": "2025-01-01"})
    report = scan(page("copy", best, copy_of(worst, 2)) | own | {"date": "2025-02-01"})
    for shown in (report, paraph.rescore(workspace, client=cluster)):
        row, (deciding, other) = results(shown)["copy"], listed(shown)["copy"]
        assert (row["verdict"], row["copy_of"], panel(row)) == ("copied", "original", 1)
        assert float(deciding["score"]) < float(other["score"])


def test_a_confirmed_cheque_teaches_each_writer_with_their_own_signature(
    workspace, page, scan, cluster, tmp_path
):
    found = results(
        scan(page("one", (9, 0), (3, 20)) | {"writer": "writer-03"}, page("both", (1, 20), (2, 20)) | JOINT)
    )
    other = 1 - panel(found["both"])
    decisions = [
        {"item": "one", "decision": "genuine"},
        {"item": "both", "decision": "genuine", "writer": f"writer-0{1 + other}"},
    ]
    paraph.feedback(workspace, manifest(tmp_path / "decisions.csv", decisions), client=cluster)
    confirmed = [row for row in opened(workspace).current(REFERENCES) if row.origin == "confirmed"]
    assert {row.item: row.found.y0 // panels.HEIGHT for row in confirmed} == {"one": 1, "both": other}


def test_a_writers_images_give_all_the_sure_signatures_in_their_hand(workspace, page, cluster, tmp_path):
    rows = [
        page("two", (5, 0), (5, 1)),
        page("cosigned", (9, 0), (5, 2)),
        page("one sure", (5, 4), (5, 3), confidences=(85, 65)),
        page("one faint", (5, 5), confidences=(50,)),
        page("coarse", (5, 6), remark="coarse"),
    ]
    listed = manifest(tmp_path / "references.csv", [row | {"writer": "new"} for row in rows])
    found = table(paraph.enrol(workspace, listed, client=cluster), "references.csv")
    assert sorted((row["item"], row["outcome"]) for row in found if row["outcome"] != "used") == [
        ("coarse", "poor-image"),
        ("cosigned", "other hand"),
    ]
    stored = opened(workspace).current(REFERENCES, {writer_key("new")})
    panels_used = {row.item: row.found.y0 // panels.HEIGHT for row in stored}
    assert sorted(panels_used) == ["cosigned", "one faint", "one sure", "two", "two#specimen=2"]
    assert (panels_used["cosigned"], panels_used["one sure"]) == (1, 0)


def test_removing_a_writer_takes_the_cheques_that_they_signed_second(workspace, page, scan, cluster):
    found = results(
        scan(page("both", (1, 20), (2, 20)) | JOINT, *(page(f"writer-0{n}", (n, 21)) | JOINT for n in (1, 2)))
    )
    first = found["both"]["writer"]
    (second,) = {"writer-01", "writer-02"} - {first}
    assert paraph.remove(workspace, writer=second, dry_run=False, client=cluster).items == 2
    assert opened(workspace).read(SIGNATURES)["item"].to_pylist() == [first]
