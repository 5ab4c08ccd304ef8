import errno
import io
import shutil
import threading
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import s3fs

from paraph.archive import fetch as fetching
from paraph.archive.fetch import fetch
from paraph.archive.items import Item, PassedOver
from paraph.errors import ParaphError
from paraph.places import Place
from paraph.prefetch import prefetched
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import Entries
from s3server import S3Server

FRONTS = [b"II*\0%d" % number * 500 for number in range(30)]
FILES = {"ann/a.tif": b"II*\0a", "ann/2026/é +#.tif": b"II*\0b", "bob/empty.tif": b"", "bob/c": b"II*\0c"}


@pytest.fixture(scope="module")
def bucket(require, tmp_path_factory):
    require(shutil.which("weed"), "SeaweedFS")
    with S3Server(tmp_path_factory.mktemp("s3")) as server, server.in_this_process():
        bucket = Place(server.url)
        for name, data in FILES.items():
            (bucket / f"scans/{name}").write(data)
        (bucket / "letters/1.x937").write(cash_letter([Document(Entries(), one, one) for one in FRONTS]))
        yield bucket


@pytest.fixture
def reads():
    """Counts the reads of objects, and lets them through."""
    real = s3fs.S3FileSystem._call_s3
    with mock.patch.object(s3fs.S3FileSystem, "_call_s3", autospec=True, side_effect=real) as spy:
        yield lambda: sum(call.args[1] in ("get_object", "head_object") for call in spy.call_args_list)


def test_a_folder(listing, bucket):
    items = listing(bucket / "scans")
    names = [item.source.removeprefix(f"{bucket}/scans/") for item in items]
    assert dict(zip(names, fetch(items), strict=True)) == FILES
    assert [item.writer for item in items] == ["ann", "ann", "bob", "bob"]
    assert len({item.file_version for item in items}) == 4
    assert not listing(bucket / "scans", PassedOver)
    assert len(listing(bucket)) == len(FILES) + len(FRONTS)


def test_a_manifest_gets_file_versions_without_a_request_an_item(listing, bucket, reads):
    rows = ["../scans/ann/a.tif", f"{bucket}/scans/bob/c", *(f"../scans/ann/{n}.tif" for n in range(50))]
    (bucket / ".lists/all.csv").write("\n".join(["path,writer", *rows]).encode())
    items = listing(bucket / ".lists/all.csv")
    assert reads() < 20
    assert {item.file_version for item in items[:2]} < {
        item.file_version for item in listing(bucket / "scans")
    }
    first, second, missing = fetch(items[:3])
    assert (first, second, missing.passing, items[2].file_version) == (b"II*\0a", b"II*\0c", True, "")


def test_neighbouring_fronts_take_one_request(listing, bucket, reads):
    items = listing(bucket / "letters/*.x937")
    assert items == listing(bucket / "letters/1.x937") == listing(bucket / "letters")
    before = reads()
    assert list(fetch(items)) == FRONTS
    assert reads() == before + 1


def test_a_parquet_manifest(listing, bucket):
    table = io.BytesIO()
    pq.write_table(pa.table({"path": ["../scans/ann/a.tif"], "writer": ["007"]}), table)
    (bucket / ".lists/all.parquet").write(table.getvalue())
    assert list(fetch(listing(bucket / ".lists/all.parquet"))) == [FILES["ann/a.tif"]]


def test_listing_and_fetching_outlast_dropped_connections(listing, bucket, monkeypatch):
    expected = listing(bucket / "letters")
    real, dropped = s3fs.S3FileSystem._call_s3, set()

    async def flaky(*arguments, **options):
        if (request := (arguments[1], options.get("Range"))) not in dropped:
            dropped.add(request)
            raise ConnectionResetError(errno.ECONNRESET, "reset")
        return await real(*arguments, **options)

    monkeypatch.setattr(s3fs.S3FileSystem, "_call_s3", flaky)
    assert listing(bucket / "letters") == expected
    assert list(fetch(expected)) == FRONTS


def test_the_size_limit_holds_without_a_listing(bucket, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_FILE_BYTES", 100)
    [error] = fetch([Item(item="large", source=f"{bucket}/letters/1.x937")])
    assert "larger than the limit" in str(error)


def test_a_missing_place_is_an_error(listing, bucket):
    for place in bucket / "scan", bucket / "all.csv", "s3://no-such-bucket/scans":
        with pytest.raises(ParaphError, match="does not exist"):
            listing(place)


def test_requests_overlap_in_order_and_within_bounds():
    together, started = threading.Barrier(8, timeout=60), []

    def work(job):
        started.append(job)
        if job < together.parties:
            together.wait()
        return job

    for job in prefetched(work, range(64)):
        assert job in started and max(started) <= job + 16
    assert list(prefetched(str, range(40), size=lambda _: 10**9)) == [str(job) for job in range(40)]
