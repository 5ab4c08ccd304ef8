import datetime
import shutil
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import paraph
from helpers import LENIENT, manifest, outcomes, results, signature, verdicts
from paraph.places import Place
from paraph.synthetic.archives import write_signatures
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import Entries, as_tiff, draw_cheque
from paraph.synthetic.signatures import draw_signature
from paraph.workspace import ranking


def fates(enrolment):
    return {item: row["outcome"] for item, row in results(enrolment, "references.csv").items()}


def cheque(writer, serial, day, kind="cheque", account="5550001"):
    entries = Entries(account=account, serial=str(serial), amount=Decimal(serial), date=day)
    page, _ = draw_cheque(draw_signature(writer, serial), 0, serial, entries=entries)
    return Document(entries, as_tiff(page), kind=kind)


def test_enrolling_again_trains_only_what_changed_and_moves_no_other_score(
    scanned, references, unbroken, tmp_path, client
):
    same = paraph.enrol(scanned, references, client=client)
    assert (same.trained, same.model_version, same.references) == (0, 1, {"used": 20})
    rows = [{"path": signature(tmp_path, 1, take), "writer": "writer-01"} for take in (5, 6)]
    rows += [{"path": signature(tmp_path, 5, 0), "writer": "007"}]
    more = paraph.enrol(scanned, manifest(tmp_path / "more.csv", rows), client=client)
    assert (more.trained, more.writers, more.model_version, more.refitted) == (2, 5, 2, False)

    before, after = results(unbroken), results(paraph.rescore(scanned, client=client))
    assert {row["writer"] for item, row in after.items() if row["score"] != before[item]["score"]} == {
        "writer-01"
    }
    assert outcomes(paraph.rescore(scanned, model_version=1, client=client)) == outcomes(unbroken)
    assert paraph.verify(scanned, signature(tmp_path, 5, 1), writer="7").verdict == "unknown-writer"


def test_blank_repeated_broken_and_foreign_references_are_left_out(workspace, tmp_path, client):
    Image.new("L", (400, 200), 255).save(tmp_path / "blank.png")
    (tmp_path / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    first = Image.open(signature(tmp_path, 5, 0))
    first.rotate(2, Image.Resampling.BICUBIC, expand=True, fillcolor=255).save(tmp_path / "again.png")
    paths = {f"good {take}": signature(tmp_path, 5, take) for take in range(6)}
    paths |= {
        "twin": "again.png",
        "blank": "blank.png",
        "broken": "broken.png",
        "other": signature(tmp_path, 6, 0),
    }
    rows = [{"item": item, "path": path, "writer": "new"} for item, path in paths.items()]
    enrolment = paraph.enrol(workspace, manifest(tmp_path / "new.csv", rows), client=client)
    assert fates(enrolment) == {f"good {take}": "used" for take in range(6)} | {
        "twin": "repeated",
        "blank": "unsigned",
        "broken": "unreadable",
        "other": "other hand",
    }
    assert "another hand" in Path(enrolment.report, "index.html").read_text()
    assert "6 references" in paraph.verify(workspace, signature(tmp_path, 5, 20), writer="new").detail


def test_a_box_picks_one_specimen_of_a_card(workspace, tmp_path, client):
    card, rows = np.full((2200, 1700), 255, np.uint8), []
    for take in range(3):
        ink = draw_signature(5, take)
        top, (height, width) = 200 + 650 * take, ink.shape
        card[top : top + height, 200 : 200 + width] = ink
        box = {"x0": 150, "y0": top - 50, "x1": 250 + width, "y1": top + height + 50}
        rows.append({"item": f"box {take}", "path": "card.png", "writer": "new"} | box)
    Image.fromarray(card).save(tmp_path / "card.png")
    found = fates(paraph.enrol(workspace, manifest(tmp_path / "card.csv", rows), client=client))
    assert found == {f"box {take}": "used" for take in range(3)}


def test_paid_cheques_are_bounded_settled_and_never_returned(workspace, tmp_path, client):
    old, today = datetime.date(2024, 1, 1), datetime.date.today()
    documents = [cheque(5, serial, old + datetime.timedelta(serial)) for serial in range(1, 14)]
    documents += [cheque(5, 13, old + datetime.timedelta(20), "return"), cheque(5, 14, today)]
    (tmp_path / "paid.x937").write_bytes(cash_letter(documents))
    enrolment = paraph.enrol(workspace, tmp_path / "paid.x937", client=client)
    counts = enrolment.references
    assert (counts["returned"], counts["too recent"], counts["not needed"]) == (2, 1, 2)

    (tmp_path / "later.x937").write_bytes(cash_letter([cheque(5, 12, today, "return")]))
    assert paraph.enrol(workspace, tmp_path / "later.x937", client=client).trained == 1
    assert paraph.enrol(workspace, tmp_path / "paid.x937", client=client).references["returned"] == 3
    (tmp_path / "night.x937").write_bytes(cash_letter([cheque(5, 40, today, account="000555-0001")]))
    night = paraph.scan(workspace, tmp_path / "night.x937", budget=LENIENT, client=client)
    (row,) = results(night).values()
    assert (row["verdict"], row["amount"], row["date"]) == ("match", "40.00", str(today))


def test_replace_drops_old_references_unless_the_new_are_unusable(workspace, tmp_path, client):
    unusable = manifest(tmp_path / "bad.csv", [{"path": "gone.png", "writer": "writer-01"}])
    assert paraph.enrol(workspace, unusable, replace=True, client=client).trained == 0
    rows = [{"path": signature(tmp_path, 8, take), "writer": "writer-01"} for take in range(4)]
    paraph.enrol(workspace, manifest(tmp_path / "new.csv", rows), replace=True, client=client)
    assert paraph.verify(workspace, signature(tmp_path, 1, 20), writer="writer-01").verdict == "mismatch"
    assert (
        paraph.verify(workspace, signature(tmp_path, 8, 20), writer="writer-01", budget=LENIENT).verdict
        == "match"
    )


def test_an_outgrown_basis_is_refitted_and_many_writers_are_shortlisted(tmp_path, client, monkeypatch):
    workspace, folder = tmp_path / "workspace", Place.of(tmp_path / "references")
    write_signatures(folder, range(1, 2), range(3))
    paraph.enrol(workspace, folder, method="dct-hmm", client=client)
    write_signatures(folder, range(2, 21), range(3))
    grown = paraph.enrol(workspace, folder, client=client)
    assert (grown.refitted, grown.trained, grown.method) == (True, 20, "dct-hmm")
    monkeypatch.setattr(ranking, "RANKED_IN_FULL", 10)
    candidates = paraph.identify(workspace, signature(tmp_path, 12, 1), top=99).candidates
    assert (len(candidates), candidates[0].writer) == (ranking.SHORTLIST, "writer-12")


def test_nothing_usable_is_an_error_that_names_the_report(tmp_path, client):
    (tmp_path / "references/writer").mkdir(parents=True)
    (tmp_path / "references/writer/empty.png").touch()
    with pytest.raises(paraph.ParaphError, match=r"references\.csv says why"):
        paraph.enrol(tmp_path / "workspace", tmp_path / "references", client=client)
    with pytest.raises(paraph.ParaphError, match="No writer is enrolled"):
        paraph.scan(tmp_path / "workspace", tmp_path / "references")


def test_rescoring_needs_no_archive_and_shows_what_changed(workspace, archive, client):
    first = verdicts(paraph.scan(workspace, archive, client=client))
    shutil.rmtree(archive)
    strict = paraph.rescore(workspace, budget=50, writers=["writer-02"], client=client)
    rows = results(strict)
    assert len(rows) == 10 and all(row["previous_verdict"] == first[item] for item, row in rows.items())
    changed = sum(row["verdict"] != first[item] for item, row in rows.items())
    assert [(c.before, c.after, c.items) for c in strict.changes] == [("match", "mismatch", changed)]
    assert verdicts(paraph.report(workspace, client=client)) == first | verdicts(strict)

    other = paraph.rescore(workspace, method="dct-hmm", client=client)
    assert {(row["method"], bool(row["score"])) for row in results(other).values()} == {("dct-hmm", True)}
    status = paraph.status(workspace)
    assert (status.settings.method, status.model_version, status.items) == ("fused", 1, 40)
    assert paraph.rescore(workspace, until=datetime.date(2000, 1, 1), client=client).found == 0
