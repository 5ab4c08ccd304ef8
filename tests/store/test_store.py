import datetime
import json
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.archive.items import Item
from paraph.checks.case import Judgement, ScoredSignature
from paraph.errors import Damaged, ParaphError
from paraph.finding.signature import Ink
from paraph.options import Search
from paraph.places import Place, redact
from paraph.store import log as log_module
from paraph.store import store as store_module
from paraph.store.arrays import pack, unpack
from paraph.store.inks import ink_arrays, ink_of
from paraph.store.leases import release
from paraph.store.log import Change, Log
from paraph.store.runs import Run, new_run, running
from paraph.store.segments import Catalogue, Segment
from paraph.store.store import Store
from paraph.store.tables import DECISIONS, VERDICTS, Decision, VerdictRow
from paraph.types import Box

COUNTER = """
import sys
from paraph.places import Place
from paraph.store.log import Change, Log
log = Log(Place.of(sys.argv[1]))
snapshot = log.latest()
for _ in range(25):
    snapshot = log.commit(snapshot, lambda seen: Change(facts={"count": seen.facts.get("count", 0) + 1}))
"""


@pytest.fixture
def place(tmp_path):
    return Place.of(tmp_path / "workspace")


def count_to(log, number):
    snapshot = log.latest()
    for count in range(number):
        snapshot = log.commit(snapshot, lambda _, count=count: Change(facts={"count": count + 1}))
    return snapshot


def test_racing_processes_lose_no_commit(place):
    racers = [subprocess.Popen([sys.executable, "-c", COUNTER, place.url]) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    snapshot = Log(place).latest()
    assert snapshot.number == snapshot.facts["count"] == 75


def segment(number, table="verdicts"):
    checksums = {".parquet": f"{number:016x}"}
    return Segment(
        f"segments/{table}/run/{number}", table, "", 1, 10 * number, 10 * number + 14, 99, checksums
    )


def test_a_checkpoint_is_only_a_short_cut(place):
    log, checkpoint = Log(place), place / "checkpoint.bin"
    whole = log.commit(count_to(log, 15), lambda _: Change([segment(1), segment(2)]))
    whole = log.commit(whole, lambda _: Change([segment(3)], [segment(1).name]))
    sound = checkpoint.read()
    for at in range(0, len(sound), 11):
        checkpoint.write(sound[:at] + bytes([sound[at] ^ 1 << at % 8]) + sound[at + 1 :])
        assert log.latest() == whole
    checkpoint.write(sound)
    (place / "log/0000000003.json").delete()
    assert list(log.latest().segments) == [segment(2), segment(3)]


@pytest.mark.parametrize("behind", [0, 1, 2, 3, 18, 31, 32, 70])
def test_a_reader_catches_up_from_any_commit(place, behind):
    known = count_to(Log(place), 5)
    newest = count_to(Log(place), behind)
    assert Log(place).latest(known) == newest
    assert [commit["number"] for commit in Log(place).since(5)] == list(range(6, 6 + behind))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sets(st.integers(0, 30)), st.sets(st.integers(0, 30)), st.sets(st.integers(0, 330), max_size=4))
def test_the_catalogue_finds_what_a_plain_list_does(added, dropped, keys):
    every = [segment(number, ("verdicts", "reported")[number % 2]) for number in added]
    names = [one.name for one in every if one.first_key // 10 in dropped]
    catalogue = Catalogue().changed(every[::2]).changed(every, names)
    kept = [one for one in every if one.name not in names]
    reported = [one for one in kept if one.table == "reported"]
    assert list(catalogue) == kept
    assert catalogue.named([one.name for one in every]) == {one.name: one for one in kept}
    assert catalogue.totals("reported") == (len(reported), len(reported), 99 * len(reported))
    assert catalogue.holding("reported", keys) == [
        one for one in reported if any(one.first_key <= key <= one.last_key for key in keys)
    ]


def test_a_damaged_or_missing_commit_is_named(place):
    count_to(Log(place), 4)
    commit = place / "log/0000000002.json"
    commit.write(commit.read().replace(b'"count":2', b'"count":3'))
    with pytest.raises(Damaged, match=r"0000000002\.json is damaged"):
        Log(place).latest()
    commit.delete()
    with pytest.raises(Damaged, match=r"0000000002\.json is missing"):
        Log(place).latest()


def test_another_format_is_refused_with_both_numbers(place, monkeypatch):
    with monkeypatch.context() as later_release:
        later_release.setattr(log_module, "FORMAT", 3)
        count_to(Log(place), 1)
    with pytest.raises(ParaphError, match=r"format 3.*format 2"):
        Store.open(place)


def test_a_workspace_that_was_made_again_is_not_taken_for_the_old_one(place):
    count_to(Log(place), 3)
    assert Store.open(place).snapshot.number == 3
    place.delete_folder()
    count_to(Log(place), 2)
    assert Store.open(place).snapshot.number == 2


def test_a_run_whose_lease_ran_out_elsewhere_can_commit_no_more(place):
    silent = Run(place, new_run("enrol", "models"))
    lease = {"host": "another", "pid": 1, "born": 0, "expires": time.time() + 1}
    (place / f"leases/{silent.name}.json").write(json.dumps(lease).encode())
    silent.begin()
    with running(place, new_run("enrol", "models")):
        assert time.time() > lease["expires"]
        with pytest.raises(ParaphError, match="given up"):
            silent.commit(facts={"late": True})


def test_a_run_that_is_given_up_just_before_its_summary_withdraws_it(place, monkeypatch):
    record = replace(new_run("rescore", "shared"), report=(place / "report").url)
    create = Place.create

    def stall_then_create(file, data):
        if file.name == "summary.json":
            release(place, record.name)
            with running(place, new_run("scan", "shared")):
                pass
        return create(file, data)

    monkeypatch.setattr(Place, "create", stall_then_create)
    with pytest.raises(ParaphError, match="given up"), running(place, record) as run:
        pending = run.store.write(VERDICTS, [VerdictRow(key=5, item=Item("007", ""))])
        run.finish_report(json.dumps({"run": record.name}).encode(), pending, None)
    assert not (place / "report/summary.json").exists() and not Store.open(place).segments(VERDICTS)


@pytest.mark.parametrize("hidden", [[1, 2, 3], [2], [3]])
def test_a_task_waits_for_its_runs_commit_or_fails(place, monkeypatch, hidden):
    with running(place, new_run("scan", "shared")) as run:
        run.commit(facts={"work": "done"})
    commits = [Path(f"{place}/log/{number:010}.json") for number in hidden]
    for commit in commits:
        commit.rename(f"{commit}.unseen")
    (place / "checkpoint.bin").delete()
    with monkeypatch.context() as brief, pytest.raises(ParaphError, match="does not see commit 3"):
        brief.setattr(store_module, "_LAG_SECONDS", 0.01)
        Store.for_task(place, run.name, 3)

    def cache_expires(seconds):
        for commit in commits if seconds else ():
            Path(f"{commit}.unseen").rename(commit)

    monkeypatch.setattr(store_module, "time", SimpleNamespace(monotonic=time.monotonic, sleep=cache_expires))
    assert Store.for_task(place, run.name, 3).snapshot.facts["work"] == "done"


def test_a_report_that_was_finished_while_a_run_waited_is_left_alone(place):
    record = replace(new_run("scan", "shared"), report=(place / "report").url)
    (place / "report/summary.json").write(b"{}")
    with pytest.raises(ParaphError, match="never overwritten"), running(place, record):
        pass


def test_rows_come_back_as_written_and_the_latest_counts(place):
    item = Item(
        "007",
        "é/ü",
        box=Box(1, 2, 3, 4),
        amount=Decimal("0.10"),
        date=datetime.date(2025, 1, 2),
        extra={"memo": "=1"},
    )
    signatures = [ScoredSignature(Box(n, 6, 7, 8), 0.5, "w", -n) for n in range(3)]
    judgement = Judgement("match", "", signatures[0], tuple(signatures[1:]))
    first = VerdictRow(key=5, item=item, search=Search("auto", (0.0, 0.5, 1.0, 1.0)), judgement=judgement)
    with running(place, new_run("scan", "shared")) as run:
        run.commit(
            run.store.write(VERDICTS, [VerdictRow(key=5, item=Item("007", "old"), listed=-1, revision=9)])
        )
        (segment,) = run.store.write(VERDICTS, [VerdictRow(key=9, item=Item("7", "")), first])
        assert [row.item.source for row in run.store.current(VERDICTS)] == ["old"]
        run.commit([segment])
    (read,) = Store.open(place).current(VERDICTS, {5, 6})
    assert read == replace(first, segment=segment.name)
    assert type(read.item.box) is type(read.judgement.others[1].found) is Box


def test_a_new_column_reads_as_its_default_in_older_segments(place):
    @dataclass(frozen=True, kw_only=True)
    class Later(Decision):
        deadline: datetime.date | None = None
        desk: str = "main"

    with running(place, new_run("feedback", "models")) as run:
        run.commit(run.store.write(DECISIONS, [Decision(key=1, item="old", decision="forged")]))
        later = replace(DECISIONS, row=Later)
        run.commit(run.store.write(later, [Later(key=2, item="new", decision="forged", desk="night")]))
        rows = run.store.current(later)
    assert [(row.item, row.deadline, row.desk) for row in rows] == [
        ("old", None, "main"),
        ("new", None, "night"),
    ]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3), st.booleans()), min_size=1, max_size=6),
    st.data(),
)
def test_any_records_come_back_from_any_positions(shapes, data):
    rng = np.random.default_rng(0)
    records = [
        {"a": rng.random((a, 2)).astype(np.float16)} | ({"b": np.zeros(b, bool)} if has_b else {})
        for a, b, has_b in shapes
    ]
    positions = data.draw(st.lists(st.integers(0, len(records) - 1), min_size=1))
    for position, record in zip(positions, unpack(pack(records), positions), strict=True):
        np.testing.assert_array_equal(record["a"], records[position]["a"], strict=True)
        assert len(record.get("b", ())) == len(records[position].get("b", ()))


@pytest.mark.parametrize("shape", [(1, 1), (7, 8), (40, 61)])
def test_ink_is_stored_without_loss(shape):
    pixels = np.random.default_rng(0).choice(np.arange(0, 256, 51, dtype=np.uint8), shape)
    (record,) = unpack(pack([{}, ink_arrays(Ink(pixels, from_cheque=True))]), [1])
    np.testing.assert_array_equal(ink_of(record).pixels, pixels, strict=True)
    assert ink_of(record).from_cheque


def test_stock_zarr_opens_a_segment(tmp_path):
    (tmp_path / "arrays.zarr.zip").write_bytes(pack([{"a": np.arange(3)}, {"a": np.arange(2)}]))
    group = zarr.open_group(zarr.storage.ZipStore(tmp_path / "arrays.zarr.zip"), mode="r")
    assert group["a"][:].tolist() == [0, 1, 2, 0, 1] and group["offsets"][:, 0].tolist() == [0, 3, 5]


@pytest.mark.parametrize(
    "url",
    ["s3://key:hunter2@bucket/a", "https://host/a?X-Amz-Signature=hunter2", "az://box/a?sv=1&sig=hunter2"],
)
def test_credentials_in_a_place_are_refused_and_not_repeated(url):
    with pytest.raises(ParaphError) as refused:
        Place.of(url)
    assert "hunter2" not in str(refused.value) + redact(f"failed at {url} today")
