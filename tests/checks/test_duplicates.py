"""Images and cheques that come back, through whole scans."""

import datetime
import shutil
from pathlib import Path

import paraph
from helpers import LENIENT, copy_of, format_1, manifest, opened, results, signature
from paraph.scanning.judge import judge
from paraph.scanning.score import load_questioned
from paraph.store.columns import to_rows, with_columns
from paraph.store.scratch import Job
from paraph.store.tables import VERDICTS
from paraph.store.versions import version


def named(report):
    return {
        item: (row["verdict"], row["copy_of"] or row["resend_of"]) for item, row in results(report).items()
    }


def test_nothing_that_comes_back_passes_twice(workspace, references, tmp_path, client):
    def cheque(item, take, serial, amount="78.12", date="2025-03-03", **more):
        path = take if isinstance(take, Path) else signature(tmp_path, 1, take)
        claim = {"writer": "writer-01", "serial": serial, "amount": amount, "date": date}
        return {"item": item, "path": path} | claim | more

    def scan(name, *rows, page=False):
        listed = manifest(tmp_path / f"{name}.csv", rows)
        return paraph.scan(workspace, listed, budget=LENIENT, tables_only=not page, client=client)

    paid = cheque("paid", 26, 6, date="2024-01-01")
    paraph.enrol(workspace, manifest(tmp_path / "paid.csv", [paid]), client=client)
    old = [cheque("a", 20, 1, date="2025-01-09"), cheque("b", 21, 2, date="2025-01-09"), cheque("c", 22, 3)]
    first = named(scan("first", *old, cheque("d", 23, 4, returned="yes"), cheque("e", 24, 5), paid))
    assert set(first.values()) == {("match", "")}
    marks = manifest(tmp_path / "marks.csv", [{"item": "e", "decision": "forged"}])
    paraph.feedback(workspace, marks, client=client)

    own_file = references / "writer-01/take-00.png"
    second = scan(
        "second",
        cheque("raised", 22, 3, amount=99000),
        cheque("backdated", copy_of(signature(tmp_path, 1, 20), 2), 11, date="2025-03-01"),
        cheque("twice", copy_of(signature(tmp_path, 1, 21), 1), "002"),
        cheque("moved", Path(shutil.copy(signature(tmp_path, 1, 22), tmp_path / "moved.png")), 3),
        cheque("after its return", 23, 4, date="2025-03-09"),
        cheque("forged", 24, 5),
        cheque("specimen", own_file, "", "", ""),
        cheque("paid again", 26, 6),
        page=True,
    )
    expected = {
        "raised": ("copied", "c"),
        "backdated": ("copied", "a"),
        "twice": ("duplicate", "b"),
        "moved": ("match", "c"),
        "after its return": ("match", ""),
        "forged": ("copied", "e"),
        "specimen": ("copied", str(own_file)),
        "paid again": ("duplicate", "paid"),
    }
    assert named(second) == expected
    assert "sent before" in results(second)["moved"]["detail"] and "2 of the items were" in second.warnings[0]
    assert "This cheque was presented twice" in Path(second.report, "index.html").read_text()

    rescore = {"budget": LENIENT, "tables_only": True, "client": client}
    assert named(paraph.rescore(workspace, **rescore)) == first | expected | {"e": ("copied", "e")}
    paraph.remove(workspace, before=datetime.date(2025, 2, 1), dry_run=False, client=client)
    assert named(paraph.rescore(workspace, **rescore)).items() >= expected.items()


def test_only_a_new_version_of_the_search_searches_the_same_ink_again(scanned, monkeypatch):
    store, asked = opened(scanned), []
    models, stored = version(store.snapshot), store.read(VERDICTS)
    items, _ = load_questioned(store, models, to_rows(Job, with_columns(Job, stored)))
    monkeypatch.setattr("paraph.workspace.copy_search.candidates", lambda *_: asked.append(1) or [])
    judge(store, models, {"0": 3}, items)
    assert not asked
    monkeypatch.setattr("paraph.workspace.copy_search.SEARCH_VERSION", 99)
    judge(store, models, {"0": 3}, items)
    assert len(asked) == stored["verdict"].to_pylist().count("match")


def test_a_cheque_that_the_first_release_stored_is_known_again(tmp_path):
    workspace = format_1(tmp_path / "workspace")
    stored = next(
        row.item
        for row in opened(workspace).current(VERDICTS)
        if (row.judgement.verdict, row.judgement.deciding.signatory) == ("match", "writer-07")
        and row.item.serial
    )
    claim = {"account": stored.account, "serial": stored.serial, "budget": LENIENT}
    image = signature(tmp_path, 7, 30)
    again = paraph.verify(workspace, image, amount=stored.amount, **claim)
    assert (again.verdict, again.copy_of) == ("duplicate", stored.item)
    assert paraph.verify(workspace, image, amount=stored.amount + 1, **claim).verdict == "match"
