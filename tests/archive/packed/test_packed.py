import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest

from paraph.archive import fetch as fetching
from paraph.archive.fetch import fetch
from paraph.archive.items import Notice, PassedOver
from paraph.archive.packed import layers
from paraph.errors import ParaphError, Unreadable
from paraph.places import Place
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import Entries

IMAGES = {"ann/a.tif": b"II*\0a" * 200, "ann/2026/no extension": b"II*\0b", "José/c.TIF": b"II*\0c" * 99}
FRONTS = [b"II*\0front %d" % number for number in range(3)]
LETTER = cash_letter(
    [Document(Entries(serial=str(n)), front, b"II*\0back") for n, front in enumerate(FRONTS)]
)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as packed:
        for name, data in files.items():
            packed.writestr(name, data)
    return file.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as packed:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            packed.addfile(entry, io.BytesIO(data))
    return file.getvalue()


PACKERS = {
    "zip": zipped,
    "stored.zip": lambda files: zipped(files, zipfile.ZIP_STORED),
    "tar": tarred,
    "tgz": lambda files: gzip.compress(tarred(files)),
    "tar.bz2": lambda files: bz2.compress(tarred(files)),
    "tar.xz": lambda files: lzma.compress(tarred(files)),
}


@pytest.fixture
def saved(tmp_path):
    def save(name, data):
        Place.of(tmp_path / name).write(data)
        return tmp_path / name

    return save


@pytest.mark.parametrize("kind", PACKERS)
@pytest.mark.parametrize("top", ["", "./", "export/march/"])
def test_a_packed_archive_is_read_as_its_folder_would_be(listing, saved, kind, top):
    clutter = {"__MACOSX/ann/._a.tif": b"\0", f"{top}index.csv": b"path", f"{top}README": b"Notes"}
    path = saved(f"a.{kind}", PACKERS[kind]({top + name: data for name, data in IMAGES.items()} | clutter))
    items = listing(path)
    assert [item.item for item in items] == [f"{path}/{top.lstrip('./')}{name}" for name in IMAGES]
    assert [item.writer for item in items] == ["ann", "ann", "José"]
    assert list(fetch(items + items[::-1])) == [*IMAGES.values(), *reversed(IMAGES.values())]
    assert listing(path.parent) == items
    assert (len(listing(path, PassedOver)), listing(path, Notice)) == (3, [])


def test_a_packed_folder_without_folders_in_it_is_a_writer(listing, saved):
    files = {"2026/ann/a.tif": FRONTS[0], "2026/ann/b.tif": FRONTS[1]}
    assert [item.writer for item in listing(saved("a.zip", zipped(files)))] == ["ann", "ann"]


def test_a_packed_file_in_a_writers_folder_is_all_theirs(listing, saved, tmp_path):
    saved("bob/2025.zip", zipped(IMAGES))
    saved("bob/d.tif.gz", gzip.compress(FRONTS[0]))
    items = listing(tmp_path)
    assert {item.writer for item in items} == {"bob"} and list(fetch(items)) == [*IMAGES.values(), FRONTS[0]]


@pytest.mark.parametrize(
    "data",
    [gzip.compress(LETTER), zipped({"1.x937": LETTER}), PACKERS["tgz"]({"a.zip": zipped({"1": LETTER})})],
    ids=["gzip", "zip", "zip in tgz"],
)
def test_a_packed_cash_letter_is_unpacked_once_for_all_batches(listing, saved, tmp_path, data):
    items = listing(path := saved("letter", data))
    assert [item.serial for item in items] == ["0", "1", "2"] and list(fetch(items)) == FRONTS
    room = Place.of(tmp_path / "scratch")
    assert list(fetch(items[:1], room)) == FRONTS[:1]
    path.unlink()
    assert list(fetch(items[1:], room)) == FRONTS[1:]
    assert next(fetch(items)).passing


@pytest.mark.parametrize("kind", ["zip", "tgz"])
def test_a_manifest_may_be_compressed_lie_in_a_packed_file_and_point_into_one(listing, saved, kind):
    def table(folder):
        return "\n".join(["path,account", *(f"{folder}{name},7" for name in [*IMAGES, "gone.tif"])]).encode()

    packed = saved(f"a.{kind}", PACKERS[kind](IMAGES | {"index.csv": table("")}))
    items = listing(packed / "index.csv")
    for name in "all.csv.gz", "all.gz":
        assert listing(saved(name, gzip.compress(table(f"a.{kind}/")))) == items
    *images, gone = fetch(items)
    assert images == list(IMAGES.values()) and "missing" in str(gone)
    assert {item.account for item in items} == {"7"} and items[0].file_version
    with pytest.raises(ParaphError, match="does not exist"):
        listing(packed / "other.csv")
    with pytest.raises(ParaphError, match=r"cut\.csv\.gz.*cut off"):
        listing(saved("cut.csv.gz", gzip.compress(table(""))[:-9]))


def test_a_folder_may_be_called_as_a_packed_file_is(listing, saved):
    saved("a.zip/b.tif", FRONTS[0])
    assert list(fetch(listing(saved("a.zip/all.csv", b"path,writer\nb.tif,ann")))) == FRONTS[:1]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_members_of_one_name_are_two_items(listing, saved):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for front in FRONTS:
            packed.writestr("a.tif", front)
    items = listing(saved("a.zip", file.getvalue()))
    assert len({item.item for item in items}) == 3 and list(fetch(items)) == FRONTS


@pytest.mark.parametrize("kind", PACKERS)
def test_damage_hides_no_cheque(listing, saved, kind):
    sound, rng = PACKERS[kind](IMAGES), random.Random(0)
    used = len(sound.rstrip(b"\0"))
    for _ in range(60):
        at = rng.randrange(270 if kind == "tar" else 10, used)
        is_cut = rng.random() < 0.4
        data = sound[:at] + (b"" if is_cut else bytes([sound[at] ^ 1 << rng.randrange(8)]) + sound[at + 1 :])
        images = list(fetch(listing(saved(f"a.{kind}", data))))
        has_checksums = kind != "tar" or is_cut
        is_whole = images == list(IMAGES.values()) if has_checksums else len(images) == len(IMAGES)
        assert is_whole or any(isinstance(image, Unreadable) for image in images), at


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)}) if depth else zipped({"a.tif": FRONTS[0]})


def with_password(data):
    flags = data.index(b"PK\1\2") + 8
    return data[:flags] + b"\1" + data[flags + 1 :]


REFUSED = {
    "more layers than the limit": nested(4),
    "500 times its size": bz2.compress(tarred({"a.tif": bytes(300_000)})),
    "more files than the limit": zipped(dict.fromkeys(map(str, range(11)), b"")),
    "larger than the limit": zipped({"a.tif": bytes(300_000)}),
    "needs a password": with_password(nested(0)),
    "another compression": zipped({"a.tif": FRONTS[0]}, zipfile.ZIP_LZMA),
    "holds no image": zipped({"all.csv": b"path,writer"}),
    "does not read": b"7z\xbc\xaf\x27\x1c",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_unpacked_is_one_row_that_says_why(listing, saved, monkeypatch, cause):
    monkeypatch.setattr(layers, "MAX_PACKED_FILES", 10)
    for module in layers, fetching:
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 100_000)
    [refusal] = fetch(listing(saved("packed", REFUSED[cause])))
    assert cause in str(refusal)
    assert list(fetch(listing(saved("packed", nested(3))))) == FRONTS[:1]


def test_a_zip_file_of_too_many_is_refused_before_its_directory_is_read(listing, saved, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 2)  # so that it is written as a large one is
    path = saved("a.zip", zipped(IMAGES))
    assert list(fetch(listing(path))) == list(IMAGES.values())
    monkeypatch.setattr(layers, "MAX_PACKED_FILES", 2)
    monkeypatch.delattr(zipfile, "ZipFile")
    assert "more files than the limit" in listing(path)[0].problem


def test_real_files(listing, shared_data):
    letters = (listing(shared_data / "hard-cases" / name) for name in ("letter.x937.gz", "hex-ebcdic.x937"))
    assert [image[:4] for items in letters for image in fetch(items)] == [b"II*\0"] * 4
