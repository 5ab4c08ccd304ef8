import datetime
import hashlib
import json
import os
import shutil
import stat
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from PIL import Image

import paraph
from helpers import LENIENT, manifest, outcomes, results, signature, verdicts
from paraph.places import Place
from paraph.store.store import Store
from paraph.store.tables import SIGNATURES, VERDICTS


def test_a_report_accounts_for_every_item(unbroken, questioned):
    rows, report = results(unbroken), Path(unbroken.report)
    assert set(rows) == {str(path) for path in questioned.glob("*/*.png")}
    header = (report / "results.csv").read_text().splitlines()[0]
    assert header.startswith("item,source,writer,verdict,score,x0,y0,x1,y1,detail")
    summary = json.loads((report / "summary.json").read_text())
    assert summary["found"] == 40 == summary["earlier"] + sum(summary["verdicts"].values())
    assert sum(summary["scores"]["matched"]) == summary["verdicts"]["match"] > 20
    assert summary["versions"]["paraph"] and summary["seconds"]["extract-signatures"] > 0
    for row in rows.values():
        assert row["image_sha256"] == hashlib.sha256(Path(row["source"]).read_bytes()).hexdigest()
        assert (row["model_version"], row["method"]) == ("1", "fused")
        assert (row["verdict"] == "match") == (float(row["score"]) > float(row["threshold"]))
    assert pq.read_table(report / "results.parquet")["item"].to_pylist() == list(rows)


def test_workspace_and_report_are_private(unbroken):
    for path in Path(unbroken.workspace).rglob("*"):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path


def test_one_worker_and_one_image_at_once_give_the_same(workspace, questioned, unbroken):
    alone = paraph.scan(workspace, questioned, workers=1, dashboard="127.0.0.1:0")
    assert outcomes(alone) == outcomes(unbroken)
    for row in list(results(unbroken).values())[::8]:
        result = paraph.verify(workspace, row["source"], writer=row["writer"])
        assert (result.verdict, result.score, result.x1) == (
            row["verdict"],
            float(row["score"]),
            int(row["x1"]),
        )


def test_only_what_is_new_or_changed_is_reported(workspace, archive, client):
    paraph.scan(workspace, archive, client=client)
    again = paraph.scan(workspace, archive, client=client)
    assert (again.found, again.earlier, results(again)) == (40, 40, {})
    assert "extract-signatures" not in again.seconds

    touched, changed = archive / "writer-01/take-10.png", archive / "writer-01/take-11.png"
    os.utime(touched, (0, 0))
    shutil.copy(signature(archive.parent, 9, 0), changed)
    new = shutil.copy(signature(archive.parent, 2, 30), archive / "writer-02/new.png")
    third = results(paraph.scan(workspace, archive, client=client))
    assert set(third) == {str(changed), str(new)}
    assert third[str(changed)]["verdict"] == "mismatch" and third[str(changed)]["previous_score"]
    history = Store.open(Place.of(workspace)).read(VERDICTS)["item"].to_pylist()
    assert history.count(str(changed)) == 2


def test_an_item_that_returns_with_another_claim_is_judged_again(workspace, tmp_path, client):
    row = {"item": "007", "path": signature(tmp_path, 1, 20), "writer": "writer-01"}
    for writer, verdict in [("writer-01", "match"), ("writer-02", "mismatch"), ("writer-01", "match")]:
        listed = manifest(tmp_path / "items.csv", [row | {"writer": writer}])
        assert verdicts(paraph.scan(workspace, listed, client=client)) == {"007": verdict}
    assert verdicts(paraph.report(workspace, client=client)) == {"007": "match"}


def test_bad_items_become_rows_and_are_retried(workspace, tmp_path, client):
    (tmp_path / "empty.png").touch()
    Image.new("L", (400, 200), 255).save(tmp_path / "blank.png")
    rows = [
        {"item": "empty", "path": "empty.png", "writer": "writer-01"},
        {"item": "late", "path": "late.png", "writer": "writer-01"},
        {"item": "blank", "path": "blank.png", "writer": "nobody"},
        {"item": "stranger", "path": signature(tmp_path, 5, 20), "writer": "newcomer"},
        {"item": "never", "path": signature(tmp_path, 6, 20), "writer": "nobody"},
    ]
    listed = manifest(tmp_path / "items.csv", rows)
    first = results(paraph.scan(workspace, listed, client=client))
    assert {item: row["verdict"] for item, row in first.items()} == {
        "empty": "unreadable",
        "late": "unreadable",
        "blank": "unsigned",
        "stranger": "unknown-writer",
        "never": "unknown-writer",
    }
    assert "empty" in first["empty"]["detail"] and "missing" in first["late"]["detail"]
    assert all(row["score"] == "" for row in first.values())

    shutil.copy(signature(tmp_path, 1, 21), tmp_path / "late.png")
    specimens = [{"path": signature(tmp_path, 5, take), "writer": "newcomer"} for take in range(5)]
    paraph.enrol(workspace, manifest(tmp_path / "new.csv", specimens), client=client)
    second = paraph.scan(workspace, listed, budget=LENIENT, client=client)
    assert verdicts(second) == {"late": "match", "stranger": "match"}
    assert Store.open(Place.of(workspace)).read(SIGNATURES)["item"].to_pylist().count("stranger") == 1


def test_an_item_just_like_a_reported_one_is_reported_too(workspace, tmp_path, client):
    for night in ("monday", "tuesday"):
        rows = [
            {"item": f"{night} forged", "path": signature(tmp_path, 2, 20), "writer": "writer-01"},
            {"item": f"{night} lost", "path": f"{night}.png", "writer": "writer-01"},
        ]
        assert (
            len(results(paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), client=client))) == 2
        )


def test_a_failed_enrolment_and_a_further_band_leave_the_budget(workspace, references, tmp_path, client):
    paraph.enrol(workspace, references, budget=7, client=client)
    (tmp_path / "empty").mkdir()
    with pytest.raises(paraph.ParaphError, match="no references"):
        paraph.enrol(workspace, tmp_path / "empty", budget=1, client=client)
    image = signature(tmp_path, 1, 20)
    assert paraph.verify(workspace, image, writer="writer-01", amount=5, budget={500: 10}).budget == 7


def test_mostly_unknown_writers_are_announced_with_keys_from_both_sides(workspace, tmp_path, client):
    rows = [{"path": signature(tmp_path, 1, 20), "account": "00-123", "routing": "111"}]
    (warning,) = paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), client=client).warnings
    assert "account 123 at routing 111" in warning and "writer writer-0" in warning


def test_a_missing_archive_and_a_finished_report_are_errors(workspace, questioned, unbroken, tmp_path):
    with pytest.raises(paraph.ParaphError, match="does not exist"):
        paraph.scan(workspace, tmp_path / "2026-01-01")
    with pytest.raises(paraph.ParaphError, match="never overwritten"):
        paraph.scan(workspace, questioned, report=unbroken.report)
    with pytest.raises(paraph.ParaphError, match="no workspace"):
        paraph.scan(tmp_path / "nothing", questioned)


def test_an_empty_folder_is_an_error_and_an_empty_manifest_is_not(workspace, tmp_path, client):
    (tmp_path / "share").mkdir()
    with pytest.raises(paraph.ParaphError, match="holds no items"):
        paraph.scan(workspace, tmp_path / "share", client=client)
    (tmp_path / "holiday.csv").write_text("path,writer\n")
    assert results(paraph.scan(workspace, tmp_path / "holiday.csv", client=client)) == {}


def test_a_back_scan_can_be_limited_and_does_not_flood_another_archive(workspace, tmp_path, client):
    rows = [
        {
            "item": str(day),
            "path": signature(tmp_path, 1, 20 + day),
            "writer": "writer-01",
            "date": f"2025-03-{day:02}",
        }
        for day in range(1, 21)
    ]
    listed = manifest(tmp_path / "items.csv", rows)
    some = paraph.scan(workspace, listed, since=datetime.date(2025, 3, 18), tables_only=True, client=client)
    assert set(results(some)) == {"18", "19", "20"} and some.passed_over == {"outside the dates": 17}
    assert not Path(some.report, "index.html").exists()
    sampled = paraph.scan(workspace, listed, sample=50, client=client)
    assert 3 < sampled.found == 20 - sampled.passed_over["outside the sample"] < 17
    rest = paraph.scan(workspace, listed, client=client)
    assert len(outcomes(some, sampled, rest)) == 20


def test_users_text_stays_text_in_csv_and_exact_in_parquet(workspace, tmp_path, client):
    row = {"item": "=1+1", "path": signature(tmp_path, 2, 20), "writer": "writer-01", "amount": "1250.10"}
    listed = manifest(tmp_path / "items.csv", [row | {"@memo": "-2+3", "Verdict": "paid", "serial": "0042"}])
    summary = paraph.scan(workspace, listed, client=client)
    (text,) = results(summary).values()
    assert (text["item"], text["'@memo"], text["manifest_Verdict"]) == ("'=1+1", "'-2+3", "paid")
    assert float(text["score"]) < 0 and text["amount"] == "1250.10"
    (exact,) = pq.read_table(Path(summary.report, "results.parquet")).to_pylist()
    assert (exact["item"], exact["@memo"], exact["serial"]) == ("=1+1", "-2+3", "0042")
    assert exact["amount"] == summary.referred.amount == Decimal("1250.10")


def test_budget_bands_ranks_and_capacity(workspace, tmp_path, client):
    forged = signature(tmp_path, 2, 20)
    rows = [{"item": str(n), "path": forged, "writer": "writer-01", "amount": n} for n in (10, 9000, 500)]
    rows.append({"item": "lost", "path": "lost.png", "writer": "writer-01", "amount": 99999})
    rows.append({"item": "no amount", "path": signature(tmp_path, 1, 20), "writer": "writer-04"})
    listed = manifest(tmp_path / "items.csv", rows)
    summary = paraph.scan(workspace, listed, budget={0: 1, 5000: 10}, capacity=4, client=client)
    found = results(summary)
    assert [item for item in found if item != "no amount"] == ["9000", "lost", "500", "10"]
    assert [row["rank"] for row in found.values()] == ["1", "2", "3", "4", "5"]
    assert [found[item]["budget"] for item in ("10", "9000", "no amount")] == ["1.0", "10.0", "10.0"]
    assert float(found["9000"]["threshold"]) > float(found["10"]["threshold"])
    assert (summary.beyond_capacity.items, summary.beyond_capacity.amount) == (1, 10)
    assert [row["review_page"] for row in found.values()] == ["index.html"] * 4 + ["page-2.html"]
    assert """data-item='"10"'""" in Path(summary.report, "page-2.html").read_text()


def test_report_shows_any_selection_with_matches(workspace, tmp_path, client):
    rows = [
        {
            "item": f"i{n}",
            "path": signature(tmp_path, n, 20),
            "writer": f"writer-0{n}",
            "account": f"00{n}-5",
            "serial": f"0{n}",
        }
        for n in (1, 2, 3)
    ]
    paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), budget=LENIENT, client=client)
    for selection, item in [
        ({"items": ["i1"]}, "i1"),
        ({"accounts": ["25"]}, "i2"),
        ({"serials": ["3"]}, "i3"),
    ]:
        summary = paraph.report(workspace, **selection, client=client)
        assert verdicts(summary) == {item: "match"}
        assert item in Path(summary.report, "index.html").read_text()
    assert "not stored" in paraph.report(workspace, items=["i1", "typo"], client=client).warnings[0]
    assert results(paraph.report(workspace, verdicts=["copied"], client=client)) == {}


def test_identify_ranks_writers_and_may_say_nobody(enrolled, tmp_path):
    found = paraph.identify(enrolled, signature(tmp_path, 3, 0), top=2)
    assert (found.writer, len(found.candidates)) == ("writer-03", 2)
    assert paraph.identify(enrolled, signature(tmp_path, 77, 0)).writer is None
