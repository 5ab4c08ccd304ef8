"""Cheques that no listing shows: a file's second page, and what an earlier scan could not read."""

import datetime
import io
import shutil

import numpy as np
import pytest
from PIL import Image

import paraph
from helpers import LENIENT, manifest, opened, results, signature, verdicts
from paraph.examination import examine
from paraph.options import Search
from paraph.scanning import unread
from paraph.store.tables import UNREAD
from paraph.synthetic.cheques import draw_cheque
from paraph.synthetic.signatures import draw_signature


def front(writer, take):
    return draw_cheque(draw_signature(writer, take), 0, take)[0]


def pages(*sheets, kind="TIFF"):
    first, *others = (Image.fromarray(sheet > 127) for sheet in sheets)
    first.save(file := io.BytesIO(), kind, save_all=True, append_images=others, resolution=200)
    return file.getvalue()


def has_second_front(data, page=None):
    return examine(data, page, None, Search()).has_second_front


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_only_a_back_or_a_blank_page_goes_unjudged(kind, shared_data):
    cheque = front(1, 10)
    back = np.array(Image.open(shared_data / "hard-cases/back.tif").convert("L"))
    for second in (back, np.full_like(cheque, 255)):
        assert not has_second_front(pages(cheque, second, kind=kind))
    for second in (front(2, 10), front(2, 10)[::-1, ::-1], draw_signature(2, 10), np.zeros_like(cheque)):
        assert has_second_front(pages(cheque, second, kind=kind))
    assert has_second_front(pages(back, cheque, kind=kind))
    assert not has_second_front(pages(cheque, cheque, kind=kind), page=1)


def test_a_longer_file_is_referred_whatever_its_first_page_shows():
    blank = np.full((60, 130), 255, np.uint8)
    assert "has 3 pages" in examine(pages(blank, blank, blank), None, None, Search()).detail


def test_a_second_cheque_gets_its_own_row(workspace, tmp_path, client):
    for name, take in ("two.tif", 10), ("listed.tif", 11):
        (tmp_path / name).write_bytes(pages(front(1, take), front(9, take)))
    rows = [
        {"path": "two.tif", "writer": "writer-01", "amount": "12.00"},
        {"path": "listed.tif", "writer": "writer-01"},
        {"path": "listed.tif", "writer": "writer-02", "page": 2},
    ]
    listed = manifest(tmp_path / "items.csv", rows)
    found = results(paraph.scan(workspace, listed, client=client))
    second = found[f"{tmp_path}/two.tif#page=2"]
    assert (len(found), second["verdict"], second["amount"]) == (4, "mismatch", "")
    assert found[f"{tmp_path}/listed.tif#page=2"]["writer"] == "writer-02"
    again = paraph.scan(workspace, listed, client=client)
    assert (again.found, again.earlier) == (4, 4)

    alone = paraph.verify(workspace, tmp_path / "two.tif", writer="writer-01")
    assert alone.verdict == "unreadable" and "second page" in alone.detail


def test_the_next_nights_scan_reads_what_came_late(workspace, tmp_path, client, monkeypatch):
    def night(take, *late):
        paths = [signature(tmp_path, 1, take), *late]
        listed = manifest(tmp_path / f"{take}.csv", [{"path": path, "writer": "writer-01"} for path in paths])
        return paraph.scan(workspace, listed, budget=LENIENT, client=client)

    late, lost = tmp_path / "late.png", tmp_path / "lost.png"
    assert verdicts(night(10, late, lost))[str(late)] == "unreadable"
    shutil.move(signature(tmp_path, 1, 11), late)
    assert verdicts(night(12)) == {str(late): "match", str(signature(tmp_path, 1, 12)): "match"}
    assert results(night(10, late, lost)) == {}

    monkeypatch.setattr(unread, "_PATIENCE", datetime.timedelta(-1))
    assert night(12).found == 1 and not opened(workspace).segments(UNREAD)
