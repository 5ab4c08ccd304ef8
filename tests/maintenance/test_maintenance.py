"""Removal, compaction and repair."""

import datetime
import os
import shutil
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq
import pytest

import paraph
from helpers import LENIENT, manifest, outcomes, results, signature, verdicts
from paraph.maintenance import verbs
from paraph.places import Place
from paraph.store.keys import writer_key
from paraph.store.runs import new_run, running
from paraph.store.store import Store
from paraph.store.tables import SIGNATURES


def files(workspace, table="*"):
    return sorted((workspace / "segments").glob(f"{table}/*/*"))


def stored(workspace, table, column):
    parquets = [path for path in files(workspace, table) if path.suffix == ".parquet"]
    return [value for path in parquets for value in pq.read_table(path)[column].to_pylist()]


def test_removing_a_writer_erases_every_trace_for_good(workspace, archive, client):
    report = paraph.scan(workspace, archive, client=client).report
    before = files(workspace)
    planned = paraph.remove(workspace, writer="writer-02", refit=True, client=client)
    assert (planned.items, planned.references, planned.model_versions) == (10, 5, [1])
    assert report in planned.reports and len(planned.reports) == 2
    assert files(workspace) == before

    paraph.remove(workspace, writer="writer-02", refit=True, dry_run=False, client=client)
    for table in ("signatures", "references", "features", "models", "mandates"):
        assert writer_key("writer-02") not in stored(workspace, table, "key")
    assert all(
        len(cohort) == 3 and "writer-02" not in cohort for cohort in stored(workspace, "bases", "writers")
    )
    assert not set(files(workspace, "models")) & set(before)

    os.utime(archive / "writer-02/take-10.png", (0, 0))
    again = paraph.scan(workspace, archive, client=client)
    assert (again.earlier, results(again)) == (40, {})
    assert len(set(stored(workspace, "signatures", "content")) - {""}) == 30
    assert not any("writer-02" in source for source in stored(workspace, "signatures", "source"))
    assert {row["writer"] for row in results(paraph.rescore(workspace, client=client)).values()} == {
        "writer-01",
        "writer-03",
        "writer-04",
    }
    with pytest.raises(paraph.ParaphError, match="nothing of a writer"):
        paraph.remove(workspace, writer="typo", client=client)


@pytest.fixture
def holder(workspace, tmp_path, client):
    """Enrols `holder` on account 42, at first without its bank, and with `deputy` on account 43."""
    for accounts in (
        [("holder", 7, "42", "")],
        [("holder", 7, "42", "011000015"), ("holder", 7, "43", ""), ("deputy", 8, "43", "")],
    ):
        rows = [
            {
                "path": signature(tmp_path, hand, 3 * n + take),
                "writer": name,
                "account": account,
                "routing": bank,
            }
            for n, (name, hand, account, bank) in enumerate(accounts)
            for take in range(3)
        ]
        paraph.enrol(workspace, manifest(tmp_path / "references.csv", rows), client=client)

    def scan(*claims):
        rows = [
            {"item": item, "path": signature(tmp_path, *take), "account": account, "routing": routing}
            for item, take, account, routing in claims
        ]
        listed = manifest(tmp_path / "items.csv", rows)
        return outcomes(paraph.scan(workspace, listed, budget=LENIENT, client=client))

    return scan


def test_removing_a_writer_spares_another_banks_account_of_the_same_number(workspace, holder, client):
    routings = {"own": "011000015", "vague": "", "smudged": "0110*0015", "other": "021000021"}
    before = holder(*((item, (7, 10 + n), "42", bank) for n, (item, bank) in enumerate(routings.items())))
    assert paraph.remove(workspace, writer="holder", dry_run=False, client=client).items == 3
    assert stored(workspace, "signatures", "item") == ["other"]
    assert outcomes(paraph.rescore(workspace, client=client)) == before[:1]


def test_removal_tells_the_images_of_one_item_apart(workspace, holder, tmp_path, client):
    holder(("x", (7, 10), "43", ""), ("y", (7, 11), "43", ""), ("z", (9, 0), "42", "021000021"))
    decisions = manifest(tmp_path / "decisions.csv", [{"item": "y", "decision": "genuine"}])
    assert paraph.feedback(workspace, decisions, client=client).references_added == 1
    deputys, _ = holder(("x", (8, 10), "43", ""), ("z", (7, 12), "42", "011000015"))
    paraph.remove(workspace, writer="holder", dry_run=False, client=client)

    assert sorted(stored(workspace, "signatures", "item")) == ["x", "z"]  # the deputy's, and the stranger's
    assert sorted(item for item in stored(workspace, "features", "item") if len(item) == 1) == ["x", "z"]
    assert writer_key("holder") not in stored(workspace, "features", "key")
    (rescored,) = outcomes(paraph.rescore(workspace, budget=LENIENT, client=client))
    assert rescored[:3] == deputys[:3] == ("x", "deputy", "match")


def test_removing_old_items_keeps_the_rest(workspace, tmp_path, client):
    rows = [
        {
            "item": str(year),
            "path": signature(tmp_path, 1, year),
            "writer": "writer-01",
            "date": f"{year}-06-01",
        }
        for year in range(2015, 2021)
    ]
    listed = manifest(
        tmp_path / "items.csv", [*rows, {"item": "lost", "path": "lost.png", "writer": "writer-01"}]
    )
    first = paraph.scan(workspace, listed, client=client)
    removal = paraph.remove(workspace, before=datetime.date(2018, 6, 1), dry_run=False, client=client)
    assert (removal.items, removal.reports, removal.model_versions) == (3, [first.report], [])
    assert sorted(stored(workspace, "signatures", "item")) == ["2018", "2019", "2020", "lost"]
    assert results(paraph.scan(workspace, listed, client=client)) == {}
    assert outcomes(paraph.rescore(workspace, client=client)) == outcomes(first)[3:]
    reused = manifest(tmp_path / "reused.csv", [rows[0] | {"date": "2026-06-01"}])
    assert list(results(paraph.scan(workspace, reused, client=client))) == ["2015"]


@pytest.mark.parametrize(
    ("mistake", "removal"),
    [({"date": "2051-06-01"}, {"before": "2016-01-01"}), ({"writer": "writer-01"}, {"writer": "stranger"})],
)
def test_removal_takes_what_was_stored_before_a_correction(workspace, tmp_path, client, mistake, removal):
    right = {"item": "a", "path": signature(tmp_path, 1, 10), "writer": "stranger", "date": "2015-06-01"}
    other = {"item": "b", "path": signature(tmp_path, 1, 11), "writer": "writer-01", "date": "2051-06-01"}
    for row in right | mistake, right:
        paraph.scan(
            workspace, manifest(tmp_path / "items.csv", [row, other]), tables_only=True, client=client
        )
    assert paraph.remove(workspace, **removal, dry_run=False, client=client).items == 1
    assert stored(workspace, "signatures", "item") == ["b"] and "a" not in stored(
        workspace, "features", "item"
    )
    assert set(stored(workspace, "verdicts", "source")) == {"", str(other["path"])}


@pytest.mark.parametrize("removal", [{"writer": "writer-02"}, {"before": "2999-01-01"}])
def test_an_interrupted_removal_goes_on_and_still_lists_the_reports(scanned, client, monkeypatch, removal):
    planned = paraph.remove(scanned, **removal, client=client)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(verbs, "sweep", mock.Mock(side_effect=KeyboardInterrupt))
        paraph.remove(scanned, **removal, dry_run=False, client=client)
    assert writer_key("writer-02") in stored(scanned, "signatures", "key")
    assert paraph.remove(scanned, **removal, dry_run=False, client=client).reports == planned.reports != []
    assert writer_key("writer-02") not in stored(scanned, "signatures", "key")


def test_compaction_changes_no_verdict_and_spares_what_a_live_run_needs(workspace, archive, client):
    for writer in sorted(archive.iterdir()):
        rows = [{"path": path, "writer": writer.name} for path in writer.iterdir()]
        paraph.scan(workspace, manifest(archive.parent / "night.csv", rows), client=client)
    before = outcomes(paraph.report(workspace, client=client))
    leftover = workspace / "segments/signatures/dead-run/leftover.parquet"
    Place.of(leftover).write(b"never committed")

    with running(Place.of(workspace), new_run("scan", "shared")) as live:
        rows = live.store.current(SIGNATURES)
        (uncommitted,) = live.store.write(SIGNATURES, rows[:1], live.store.records(rows[:1]))
        done = paraph.compact(workspace, client=client)
        assert done.segments_made < done.segments_merged and not leftover.exists()
        for segment in [uncommitted, *live.store.snapshot.segments]:
            assert all((workspace / (segment.name + suffix)).exists() for suffix in segment.checksums)
    done = paraph.compact(workspace, client=client)
    assert done.segments_merged == 0 < done.files_deleted
    assert len(Store.open(Place.of(workspace)).segments(SIGNATURES)) == 1
    assert paraph.scan(workspace, archive, client=client).earlier == 40
    assert outcomes(paraph.rescore(workspace, client=client)) == before


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("table", "suffix", "harm"),
    [
        ("features", ".zip", flip_a_bit),
        ("signatures", ".parquet", Path.unlink),
        ("models", ".zip", Path.unlink),
    ],
)
def test_damage_is_named_and_repaired(scanned, unbroken, client, table, suffix, harm):
    victim = next(path for path in reversed(files(scanned, table)) if path.suffix == suffix)
    harm(victim)
    with pytest.raises(paraph.ParaphError, match=victim.name):
        paraph.rescore(scanned, client=client)
    (fault,) = paraph.status(scanned, verify=True, client=client).damage
    assert str(victim) in fault
    assert paraph.repair(scanned, client=client).to_do == []
    assert paraph.status(scanned, verify=True, client=client).damage == []
    assert outcomes(paraph.rescore(scanned, client=client)) == outcomes(unbroken)


def test_lost_ink_is_referred_until_the_archive_returns(workspace, archive, client):
    first = verdicts(paraph.scan(workspace, archive, client=client))
    away = archive.rename(archive.with_name("away"))
    shutil.rmtree(workspace / "segments/signatures")
    assert "40 items cannot be read" in paraph.repair(workspace, client=client).to_do[0]
    assert set(verdicts(paraph.rescore(workspace, client=client)).values()) == {"unreadable"}
    away.rename(archive)
    assert verdicts(paraph.scan(workspace, archive, client=client)) == first
