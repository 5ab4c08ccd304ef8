"""What the store needs of storage, on S3, Azure and GCS."""

import asyncio
import errno
import gzip
import os
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor

import fsspec.config
import pytest
import tenacity

import paraph
from helpers import results
from paraph import retries
from paraph.archive.fetch import fetch
from paraph.archive.items import Item
from paraph.archive.listing import Spelling, find_sources
from paraph.errors import ParaphError
from paraph.places import Place
from paraph.store.runs import new_run, report_place, running
from paraph.store.store import Store
from paraph.store.sweep import sweep
from paraph.store.tables import DECISIONS, Decision
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import Entries

PROTOCOLS = {"s3": ["s3", "s3a"], "azure": ["az", "abfs", "abfss"], "gcs": ["gs", "gcs"]}


@pytest.fixture
def folder(object_store):
    yield object_store.bucket / uuid.uuid4().hex
    object_store.behave()


@pytest.fixture
def impatient(monkeypatch):
    """Neither the clients nor paraph pause between their tries."""
    sleep = asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda *_: sleep(0))
    monkeypatch.setattr(retries, "wait_exponential_jitter", lambda **_: tenacity.wait_none())


def listed(place):
    return [one for source in find_sources(place, Spelling()) for one in source if isinstance(one, Item)]


def stream(place, data):
    with place.writer() as file:
        file.write(data)


def test_exactly_one_racer_creates_a_file(folder):
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda n: (folder / "race").create(b"%d" % n), range(8)))
    assert won.count(True) == 1 and int((folder / "race").read()) == won.index(True)


def test_an_archive_is_listed_and_read(folder):
    files = {"ann/a.tif": b"II*\0a", "ann/2026/é +#?%20.tif": b"II*\0b", "anna/empty.tif": b""}
    for name, data in files.items():
        (folder / name).write(data)
    items = listed(folder)
    assert [item.source for item in items] == [f"{folder}/{name}" for name in files]
    assert list(fetch(items)) == list(files.values()) and all(item.file_version for item in items)

    (folder / "1.x937").write(cash_letter([Document(Entries(), b"II*\0front", b"II*\0back")]))
    [cheque] = listed(folder / "*.x937")
    assert (cheque.source, *fetch([cheque])) == (f"{folder}/1.x937", b"II*\0front")

    with (folder / "1.zip").writer() as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("ann/a.tif", files["ann/a.tif"])
        packed.writestr("1.x937.gz", gzip.compress((folder / "1.x937").read()))
    assert list(fetch(listed(folder / "1.zip"), folder / "scratch")) == [b"II*\0a", b"II*\0front"]


def test_a_page_is_stored_so_that_browsers_show_it(folder):
    (page := folder / "index.html").write(b"no markup to guess from")
    assert "text/html; charset=utf-8" in str(page.fs.info(page.path))


def test_a_failed_write_leaves_nothing(folder):
    with pytest.raises(KeyError), (folder / "results.csv").writer() as file:
        file.write(b"half")
        raise KeyError
    assert not folder.files()


def test_a_workspace_whose_name_is_a_pattern_is_swept_and_no_other(folder):
    workspace, other = folder / "ws[1]*", folder / "ws1/segments/decisions/run/a.parquet"
    other.write(b"another's")
    with running(workspace, new_run("test", "sole")) as run:
        [segment] = run.store.write(DECISIONS, [Decision(key=1, item="a", decision="forged")])
        run.commit([segment])
        assert [row.item for row in Store.open(workspace).current(DECISIONS)] == ["a"]
        run.commit(drop=[segment.name])
        (run.store.scratch / "left").write(b"over")
        assert sweep(run)[0] == 2
        (run.store.scratch / "left").write(b"over")
    assert {name.partition("/")[0] for name in workspace.files()} == {"log", "checkpoint.bin"}
    assert other.exists()


def test_a_refused_deletion_fails_a_sweep_but_no_other_run(object_store, folder, impatient):
    object_store.refusal = lambda method: 403 if method == "DELETE" else None
    with running(folder, new_run("scan", "shared")) as run:
        (run.store.scratch / "left").write(b"over")
    with (
        pytest.raises(ParaphError, match="cannot be deleted"),
        running(folder, new_run("test", "sole")) as run,
    ):
        sweep(run)


@pytest.mark.parametrize("status", [500, 502, 503, 504])
def test_every_request_outlasts_a_busy_server(object_store, folder, impatient, monkeypatch, status):
    place, waits = folder / "a.tif", []
    monkeypatch.setattr(retries.logger, "warning", lambda _: (waits.append(1), object_store.behave()))
    requests = [
        (lambda: place.create(b"1"), True),
        (lambda: place.write(b"2"), None),
        (lambda: stream(place, b"3"), None),
        (place.exists, True),
        (place.read, b"3"),
        (lambda: list(folder.files()), ["a.tif"]),
        (lambda: len(listed(place)), 1),
        (lambda: list(fetch([Item("", place.url)])), [b"3"]),
        (place.delete, None),
    ]
    for count, (request, answer) in enumerate(requests, 1):
        object_store.refusal = lambda _: status
        assert (request(), len(waits)) == (answer, count)


def test_no_spelling_of_a_url_keeps_listings(object_store):
    rest = object_store.bucket.url.partition("://")[2]
    for protocol in PROTOCOLS[object_store.cloud]:
        assert not Place(f"{protocol}://{rest}").fs.dircache.use_listings_cache


@pytest.mark.parametrize("object_store", ["azure"], indirect=True)
def test_the_account_in_an_azure_url_counts(object_store):
    assert object_store.bucket.fs.account_name == "bank"
    with pytest.raises(ParaphError, match="for the account bank, not rival"):
        Place("abfs://paraph@rival.dfs.core.windows.net/a").exists()


@pytest.mark.parametrize("object_store", ["gcs"], indirect=True)
def test_a_store_that_ignores_conditional_writes_is_refused(object_store, folder):
    object_store.rewrite = lambda path: path.replace("ifGenerationMatch", "ignored")
    with pytest.raises(ParaphError, match="ignores conditional"), running(folder, new_run("enrol", "models")):
        pass
    assert not folder.files()


def test_a_disk_without_hard_links_is_refused_before_any_work(tmp_path, monkeypatch):
    def link(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", link)
    workspace = Place.of(tmp_path / "workspace")
    with pytest.raises(ParaphError, match="hard links"):
        report_place(workspace, "run", Place.of(tmp_path / "report"))
    with pytest.raises(ParaphError, match="hard links"), running(workspace, new_run("enrol", "models")):
        pass


@pytest.mark.parametrize("object_store", ["azure", "gcs"], indirect=True)
def test_a_scan_and_a_removal_on_a_cluster(object_store, folder, enrolled, questioned, client):
    def configure(settings):
        fsspec.config.conf.update(settings)

    client.run(configure, object_store.settings)
    workspace, archive = folder / "workspace", folder / "archive"
    for source, target in (enrolled, workspace), (questioned / "writer-01", archive / "writer-01"):
        for name in Place.of(source).files():
            (target / name).write((source / name).read_bytes())
    summary = paraph.scan(workspace, archive, report=folder / "report", client=client)
    assert sum(row["verdict"] in ("match", "mismatch") for row in results(summary).values()) == 10
    assert paraph.remove(workspace, before="2999-01-01", dry_run=False, client=client).items == 10
    assert not (workspace / "segments/signatures").files()
