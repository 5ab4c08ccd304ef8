import os
import pickle

import pytest

from paraph.archive.fetch import fetch
from paraph.archive.folders import walk
from paraph.archive.items import Item, PassedOver
from paraph.archive.limits import MAX_FILE_BYTES
from paraph.archive.listing import find_sources
from paraph.archive.manifests.spelling import Spelling
from paraph.errors import ParaphError
from paraph.places import Place
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import Entries

TIFF = b"II*\0 and so on"


def fill(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


def test_every_file_is_an_item_or_is_passed_over(listing, tmp_path):
    writers = {
        "007/A.TIF": "007",
        "007/2026/march/a[1] #2.png": "007",
        "7/no extension": "7",
        "Jose\u0301/署名.001": "José",
        "loose.jpg": None,
    }
    doubtful = {
        "7/empty.tif": b"",
        "7/corrupt.tif": b"text",
        "7/cheques.zip": b"PK\3\4",
        "7/bad.x937": b"oops",
    }
    clutter = {"7/Thumbs.db": b"\0", "7/._A.TIF": b"\0", "README": b"Notes\n", "index.csv": b"path\n"}
    fill(tmp_path, dict.fromkeys(writers, TIFF) | doubtful | clutter | {".git/a.tif": TIFF})
    found = {os.path.relpath(item.source, tmp_path): item.writer for item in listing(tmp_path)}
    assert found == writers | dict.fromkeys(doubtful, "7")
    assert {os.path.relpath(one.source, tmp_path) for one in listing(tmp_path, PassedOver)} == {
        *clutter,
        ".git",
    }


def test_links_pipes_and_undecodable_names(listing, tmp_path):
    fill(tmp_path, {"elsewhere/a.tif": TIFF, os.fsdecode(b"archive/ann/\xff.tif"): TIFF})
    root = tmp_path / "archive"
    (root / "bob").symlink_to(tmp_path / "elsewhere")
    (root / "ann/loop").symlink_to(root)
    (root / "ann/gone.tif").symlink_to("nowhere")
    os.mkfifo(root / "ann/pipe")
    (root / "itself").symlink_to("itself")
    items = listing(root)
    gone, pipe, undecodable, linked, circular = fetch(items)
    assert "symbolic links" in str(circular)
    assert gone.passing and "not a file" in str(pipe) and "Rename it" in str(undecodable) and linked == TIFF
    assert items[2].item.endswith("\\xff.tif")


def test_cash_letters_are_found_by_content_by_name_and_by_pattern(listing, tmp_path):
    names = [f"{number:02}.dat" for number in range(40)] + ["march/letter.txt"]
    fill(tmp_path, {name: cash_letter([Document(Entries(), TIFF)] * 2) for name in names} | {"20.tif": TIFF})
    items = listing(tmp_path)
    assert len(items) == len({item.item for item in items}) == 83
    assert {item.writer for item in items} == {None}
    assert len(listing(tmp_path / "0*.dat")) == 20
    assert listing(tmp_path / "00.dat") == [item for item in items if "00.dat" in item.item]


def test_the_driver_holds_few_small_parts(listing, tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "_LARGEST_PART", 5)
    fill(tmp_path, {f"{n}/a.tif": TIFF for n in range(100)} | {f"{n}.tif": TIFF for n in range(300)})
    sources = find_sources(Place.of(tmp_path), Spelling())
    assert len(sources) == 21
    assert max(len(pickle.dumps(source)) for source in sources) < 400
    assert len(listing(tmp_path)) == 400


@pytest.mark.parametrize(
    ("name", "message"), [("gone", "does not exist"), ("*.x9", "No file"), ("*", "folders")]
)
def test_a_missing_archive_is_an_error(listing, tmp_path, name, message):
    (tmp_path / "ann").mkdir()
    with pytest.raises(ParaphError, match=message):
        listing(tmp_path / name)


def test_a_folder_that_cannot_be_listed_is_an_error(tmp_path):
    (tmp_path / "ann").mkdir()
    [source] = find_sources(Place.of(tmp_path), Spelling())
    (tmp_path / "ann").rmdir()
    with pytest.raises(ParaphError, match=r"Cannot list .*ann"):
        list(source)


def test_a_version_changes_with_its_file_and_is_the_same_in_a_manifest(listing, tmp_path):
    fill(tmp_path, {"ann/a.tif": TIFF, "all.csv": b"path,writer\nann/a.tif,ann\n"})
    [before] = listing(tmp_path)
    assert listing(tmp_path / "all.csv") == [before]
    os.utime(before.source, (0, 0))
    assert listing(tmp_path)[0].file_version not in ("", before.file_version)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.tif").open("wb") as file:
        file.truncate(100 * MAX_FILE_BYTES)
    [error] = fetch([Item(item="huge", source=file.name)])
    assert "limit of 128 MB" in str(error) and not error.passing
