"""What a release stored must open, whole, in every later one.

`format-1.zip` was made from the demo's data: the joint account's two writers, the cash letter's cheques, one
confirmed item, and one stamp. Never make it again; a new format gets a file of its own beside it.
"""

import logging
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest

import paraph
from helpers import command, die_at, format_1, manifest, opened, results, signature, table, wait_until
from paraph.archive.accounts import AccountRule
from paraph.examination import content_of
from paraph.features.copies.compare import sketch
from paraph.finding.signature import FINDER_VERSION
from paraph.options import Search
from paraph.places import Place
from paraph.runtime.batch import reporting, session
from paraph.runtime.shuffle import merge
from paraph.scanning.changes import find_changes
from paraph.scanning.report.reporter import Reporter
from paraph.store import leases
from paraph.store.log import Change, Log
from paraph.store.runs import new_run, running
from paraph.store.scratch import LISTED
from paraph.store.sweep import sweep
from paraph.store.tables import BASES, DECISIONS, REFERENCES, SIGNATURES, TABLES, VERDICTS
from paraph.store.versions import version
from paraph.workspace.items import item_rows

ITEMS = 43
#: Format 1's names, and today's.
RENAMED = {"marks": "reported", "stamp": "file_version", "gist": "digest", "seats": "writers"}


@pytest.fixture
def workspace(tmp_path):
    return format_1(tmp_path / "workspace")


def files(workspace):
    return {path: path.read_bytes() for path in workspace.rglob("*") if path.is_file()}


def test_reading_changes_nothing(workspace, tmp_path):
    before = files(workspace)
    status = paraph.status(workspace)
    assert (status.format, status.items, status.writers, status.model_version) == (1, ITEMS, 2, 2)
    assert sum(size.rows > 0 for size in status.tables.values()) == 9
    older, seen = FINDER_VERSION > 1, ITEMS - status.verdicts.get("unreadable", 0)
    assert (status.items_to_refind, status.references_to_refind) == (seen * older, 13 * older)
    assert len(paraph.read_verdicts(workspace)) == ITEMS
    assert files(workspace) == before


def test_the_first_image_to_be_judged_has_the_models_made_again_from_stored_ink(workspace, tmp_path):
    before = paraph.read_verdicts(workspace)
    assert paraph.identify(workspace, signature(tmp_path, 7, 0)).writer == "writer-07"
    assert paraph.verify(workspace, signature(tmp_path, 7, 30), writer="writer-07").model_version == 3
    assert paraph.read_verdicts(workspace) == before
    signed = len(before["x0"].drop_null())
    assert 40 < signed < ITEMS
    assert paraph.open_features(workspace).patches.values.shape == (signed, 160, 59)


def test_the_log_alone_says_what_the_checkpoint_does(workspace):
    log = Log(Place.of(workspace))
    short_cut = log.latest()
    (workspace / "checkpoint.bin").unlink()
    assert log.latest() == short_cut


def test_every_cell_and_ink_survives_being_written_in_todays_format(workspace, client):
    cells = defaultdict(list)
    for path in workspace.glob("segments/*/*/*.parquet"):
        rows = pq.read_table(path)
        rows = rows.rename_columns([RENAMED.get(name, name) for name in rows.column_names])
        cells[RENAMED.get(path.parts[-3], path.parts[-3])] += rows.to_pylist()
    facts = opened(workspace).snapshot.facts

    with session(Place.of(workspace), new_run("test", "sole"), {"client": client}) as work:
        for kind in set(TABLES.values()) - {BASES}:
            old = work.store.segments(kind)
            work.run.commit(merge(work, kind, old), [segment.name for segment in old])
        sweep(work.run)
    store = opened(workspace)
    assert {segment.table for segment in store.snapshot.segments if segment.format == 1} == {"bases"}
    assert len(cells) == 9 and cells.keys() <= TABLES.keys()
    for name, before in cells.items():
        after = store.read(TABLES[name], columns=list(before[0])).to_pylist()
        assert sorted(map(repr, after)) == sorted(map(repr, before)), name
    assert store.snapshot.facts.items() >= facts.items() and store.snapshot.all("stamp")
    for kind in (SIGNATURES, REFERENCES):
        rows = [row for row in store.current(kind) if row.content]
        assert {row.finder_version for row in rows} == {1}
        for row, ink in zip(rows, store.inks(rows), strict=True):
            assert content_of(ink) == row.content
            assert np.mean(sketch(ink) == np.frombuffer(row.sketch, np.int8)) > 0.9


def test_stored_items_keep_their_verdicts_under_todays_models(workspace, client):
    assert paraph.status(workspace, verify=True, client=client).damage == []
    report = paraph.report(workspace, client=client)
    stored, rescored = results(report), results(paraph.rescore(workspace, client=client))
    assert {"match", "outside-mandate", "unknown-writer"} <= {row["verdict"] for row in stored.values()}
    assert sum(rescored[item]["verdict"] != row["verdict"] for item, row in stored.items()) <= 1
    with pytest.raises(paraph.ParaphError, match="worked differently"):
        paraph.rescore(workspace, model_version=1, client=client)
    signatures = {row["item"]: (row["x0"], row["score"]) for row in table(report, "signatures.csv")}
    assert signatures == {item: (row["x0"], row["score"]) for item, row in stored.items() if row["x0"]}


def test_stored_decisions_come_out_again(workspace, client, tmp_path):
    store = opened(workspace)
    decisions = {row.item: row for row in store.current(DECISIONS)}
    found = results(paraph.outcomes(workspace, client=client), "outcomes.csv")
    decided = {item: row["decision"] for item, row in found.items() if row["decision"]}
    assert decided == {item: row.decision for item, row in decisions.items()} and len(found) == ITEMS
    verdict, *_, decision = paraph.history(workspace, item=min(decisions)).events[:3]
    assert decision.kind == "decision" and all(verdict.references.values())

    item = next(item for item, row in found.items() if row["score"] and not row["decision"])
    paraph.feedback(workspace, manifest(tmp_path / "marks.csv", [{"item": item, "decision": "rescan"}]))
    assert paraph.history(workspace, item=item).outcome.decision == "rescan"
    assert all(row.image for row in opened(workspace).current(DECISIONS))


def test_the_next_scan_does_only_what_is_new(workspace, client, tmp_path):
    # The archive is not kept with the workspace, so its listing is made from the stored items.
    items = [row.item for row in opened(workspace).current(VERDICTS)]
    place = Place.of(workspace)
    with session(place, reporting(place, new_run("scan", "shared"), None), {"client": client}) as work:
        listed = work.store.write(LISTED, item_rows(items, Search(), AccountRule()))
        assert find_changes(work, listed, model_version=1).jobs == []
        summary = Reporter(work, version(work.store.snapshot), {"0": 3}, None, page=False).unreported(listed)
    assert (summary.found, summary.earlier) == (ITEMS, ITEMS)

    night = manifest(
        tmp_path / "night.csv", [{"item": "new", "path": signature(tmp_path, 7, 30), "writer": "writer-07"}]
    )
    assert results(paraph.scan(workspace, night, client=client))["new"]["score"]
    assert paraph.status(workspace).items == ITEMS + 1


def test_the_first_writer_migrates_says_so_and_may_be_killed(workspace, client):
    before = paraph.read_verdicts(workspace)
    for moment, format_after in [(1, 1), (2, 2)]:
        log = die_at(moment, client, "compact", workspace)
        assert "from format 1 to format 2" in log and paraph.status(workspace).format == format_after
    assert "format" not in command("compact", workspace, "--scheduler", client.scheduler.address).stderr
    assert paraph.read_verdicts(workspace) == before


def test_migration_waits_for_a_live_run_of_the_earlier_release(workspace, caplog, monkeypatch):
    place, log = Place.of(workspace), Log(Place.of(workspace))
    old = replace(new_run("scan", "shared"), began=1)

    def write():
        with running(place, new_run("scan", "shared")) as run:
            return run.store.snapshot.format

    monkeypatch.setattr(logging.getLogger("paraph"), "propagate", True)
    with ThreadPoolExecutor() as pool, caplog.at_level("INFO", "paraph"):
        with leases.lease(place, old.name):
            with monkeypatch.context() as earlier_release:
                earlier_release.setattr("paraph.store.log.FORMAT", 1)
                log.commit(log.latest(), lambda _: Change(facts=old.fact()))
            writing = pool.submit(write)
            wait_until(lambda: old.name in caplog.text)
            assert log.latest().format == 1
        assert writing.result() == 2
