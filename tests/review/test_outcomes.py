"""How decisions come out again: in `outcomes`, `history` and reports."""

import datetime
import json
import shutil
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import paraph
from helpers import LENIENT, command, manifest, results, signature
from paraph.reports.summary import Load


def actions(evidence):
    return {
        item: f"{row['action']} by {row['action_by']}"
        for item, row in results(evidence, "outcomes.csv").items()
    }


@pytest.fixture(scope="module")
def reviewed(night, tmp_path_factory, client):
    """Three items were decided on, and then all were scored twice more."""
    folder = tmp_path_factory.mktemp("reviewed")
    bank = shutil.copytree(night.workspace, folder / "bank")
    marks = [
        {"item": "match 1", "decision": "forged", "reviewer": "<b>ann", "note": "=denied"},
        {"item": "mismatch 1", "decision": "genuine", "reviewer": "ben", "note": "Arm in  plaster."},
        {"item": "mismatch 2", "decision": "forged", "reviewer": "ben"},
    ]
    paraph.feedback(bank, manifest(folder / "marks.csv", marks), client=client)
    for budget in (LENIENT, 2 * LENIENT):
        paraph.rescore(bank, budget=budget, tables_only=True, client=client)
    return bank


def test_outcomes_have_what_a_core_system_needs(reviewed, night, client, tmp_path):
    evidence = paraph.outcomes(reviewed, runs=[night.report], report=tmp_path / "out", client=client)
    assert actions(evidence) == {
        "match 1": "return by decision",
        "match 2": "pay by verdict",
        "mismatch 1": "pay by decision",
        "mismatch 2": "return by decision",
        "mismatch 3": "hold by verdict",
        "unreadable": "hold by verdict",
    }
    row = results(evidence, "outcomes.csv")["match 1"]
    assert list(row.values())[:5] == ["match 1", "copied", "forged", "<b>ann", "return"]
    columns = ("account", "serial", "amount", "sequence", "reviewed_verdict", "decision_note", "branch")
    assert [row[name] for name in columns] == ["0044", "1", "100.00", "001", "match", "'=denied", "'=north"]
    exact = pq.read_table(tmp_path / "out/outcomes.parquet").to_pylist()[0]
    assert (exact["amount"], exact["decision_note"]) == (Decimal("100.00"), "=denied")
    with pytest.raises(paraph.ParaphError, match="No finished report is called 'typo'"):
        paraph.outcomes(reviewed, runs=["typo"])


def test_the_evidence_is_on_the_verdicts_that_were_reviewed(reviewed, client):
    evidence = paraph.outcomes(reviewed, client=client)
    total = evidence.total
    assert (total.items, total.referred, total.referred_and_reviewed, total.reviewed) == (7, 4, 2, 3)
    assert (total.forged, total.forged_amount, total.passed, total.passed_amount) == (2, 9100, 1, 100)
    assert evidence.actions == {"pay": Load(2, 240), "return": Load(2, 9100), "hold": Load(3, 260)}
    assert [(one.group, one.items, one.forged_amount) for one in evidence.by_verdict] == [
        ("unreadable", 1, 0),
        ("mismatch", 3, 9000),
        ("match", 3, 100),
    ]
    assert sum(one.items for one in evidence.by_score) == total.scored == 6
    assert total.budgeted == pytest.approx(9 * LENIENT / 100)
    assert [(one.group.day, one.referred) for one in evidence.by_period[1:3]] == [(2, 0), (3, 1)]
    assert [(one.item, one.model_version) for one in evidence.passed_forgeries] == [("match 1", 1)]
    assert [(one.verdict, one.decision, one.reasons) for one in evidence.overrides] == [
        ("match", "forged", {"=denied": 1}),
        ("mismatch", "genuine", {"arm in plaster": 1}),
    ]
    assert [(one.model_version, one.items) for one in evidence.by_model_version] == [(1, 6), (2, 6)]
    assert "paid twice" in evidence.warnings[0]

    page = Path(evidence.report, "index.html").read_text()
    assert "&lt;b&gt;ann: =denied" in page and "arm in plaster" in page and page.count('class="chart"') == 3
    assert json.loads(Path(evidence.report, "summary.json").read_text())["total"]["forged_amount"] == 9100


def test_the_deadline_goes_by_amount_and_dates_select(bank, decisions, client):
    assert "already returned" in paraph.outcomes(bank, unreviewed="pay", client=client).warnings[-1]
    paraph.feedback(bank, decisions(("unreadable", "rescan"), ("match 2", "return")))
    evidence = paraph.outcomes(bank, since="2025-03-02", unreviewed={0: "pay", 500: "return"}, client=client)
    assert actions(evidence) == {
        "match 2": "return by decision",
        "match 3": "hold by other item",
        "mismatch 1": "pay by deadline",
        "mismatch 2": "return by deadline",
        "mismatch 3": "return by deadline",
        "unreadable": "hold by decision",
    }
    assert evidence.unreviewed["return"] == Load(2, 9000)
    nothing = paraph.outcomes(bank, until=datetime.date(2020, 1, 1), client=client)
    assert actions(nothing) == {} and "No stored item" in nothing.warnings[0]
    for unreviewed, named in [("bounce", "not 'bounce'"), ({"much": "pay"}, "not at 'much'")]:
        with pytest.raises(paraph.ParaphError, match=named):
            paraph.outcomes(bank, unreviewed=unreviewed)


def test_a_new_image_ends_a_decision_to_pay_or_rescan_and_not_one_to_return(
    bank, decisions, client, tmp_path
):
    words = {"mismatch 1": "pay", "mismatch 2": "return", "unreadable": "rescan"}
    paraph.feedback(bank, decisions(("mismatch 1", "return"), *words.items()))
    images = [signature(tmp_path, *take) for take in [(7, 1), (1, 22), (1, 23)]]
    rows = [
        {
            name: getattr(paraph.history(bank, item=item).outcome, name)
            for name in ("item", "serial", "amount", "date")
        }
        | {"path": path, "writer": "writer-01", "account": "0044"}
        for item, path in zip(words, images, strict=True)
    ]
    summary = paraph.scan(bank, manifest(tmp_path / "again.csv", rows), budget=LENIENT, client=client)
    assert [results(summary)[item]["decision"] for item in words] == ["", "return", ""]
    assert [paraph.history(bank, item=item).outcome.action for item in words] == ["hold", "return", "pay"]


def test_history_has_every_verdict_report_and_decision_in_order(reviewed, night, references):
    told = json.loads(command("history", reviewed, "--item", "match 1", "--json").stdout)
    events = [one for one in told["events"] if one.get("command") not in ("outcomes", "report")]
    assert " ".join(one["kind"] for one in events) == "verdict report decision verdict report verdict report"
    first, report, decision, second, _, third, _ = events
    assert [(one["verdict"], one["model_version"]) for one in (first, third)] == [("match", 1), ("copied", 2)]
    assert first["threshold"] == second["threshold"] < third["threshold"]
    enrolled = sorted(map(str, (references / "writer-01").iterdir()))
    assert first["references"] == {"writer-01": enrolled}
    assert second["references"] == {"writer-01": [*enrolled, "mismatch 1"]}
    assert (report["report"], decision["reviewer"], told["outcome"]["action"]) == (
        night.report,
        "<b>ann",
        "return",
    )

    text = command("history", reviewed, "--item", "match 1").stdout
    assert "forged by <b>ann, recorded" in text and enrolled[0] in text and "Action: return" in text
    with pytest.raises(paraph.ParaphError, match="No stored item is called 'match'"):
        paraph.history(reviewed, item="match")


def test_reports_show_the_latest_decision_and_removal_leaves_it(bank, night, decisions, client):
    paraph.feedback(bank, decisions(("match 1", "forged", "ann")))
    summary = paraph.report(bank, runs=[night.run], shares=2, client=client)
    rows = results(summary)
    assert [rows["match 1"][name] for name in ("verdict", "decision", "reviewer")] == [
        "match",
        "forged",
        "ann",
    ]
    assert [row["review_page"] for row in rows.values()] == ["share-1.html", "share-2.html"] * 2 + [""] * 2
    assert paraph.read_verdicts(bank, items=["match 1"])["decision"].to_pylist() == ["forged"]
    page = Path(paraph.report(bank, items=["match 1"], client=client).report, "index.html").read_text()
    assert "Recorded as <b>forged</b> by ann" in page

    listed = paraph.outcomes(bank, client=client)
    assert listed.report in paraph.remove(bank, before="2025-03-02", dry_run=False, client=client).reports
    removed = paraph.history(bank, item="match 1")
    assert removed.removed and {one.kind for one in removed.events} == {"report", "decision"}


def test_only_a_fair_sample_is_held_against_the_budget(bank, night, client):
    assert "3 of the 5 scored items" in night.warnings[0]
    assert paraph.report(bank, verdicts=["mismatch"], tables_only=True, client=client).warnings == []
