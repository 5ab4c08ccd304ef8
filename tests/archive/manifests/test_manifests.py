import datetime
from dataclasses import replace
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from paraph.archive.items import Notice
from paraph.archive.listing import find_sources, share_out
from paraph.archive.manifests.spelling import Spelling, read_amount, read_date
from paraph.errors import ParaphError
from paraph.places import Place
from paraph.types import Box

CLEAN = "path,writer,amount,date,branch\nscans/a.tif,007,1250.50,2026-03-04,Zürich\n"
MARCH_4 = datetime.date(2026, 3, 4)


@pytest.fixture
def manifest(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "manifest.csv").write_bytes(text.encode(encoding))
        return tmp_path / "manifest.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN + CLEAN,
        "Cheques, by path and writer\n,,\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
        "sep=;\n Path ;WRITER;Amount;Date;branch;\n.\\scans\\a.tif; 007 ;1.250,50 €;4 Mar 2026;Zürich;\n",
        'path, writer, amount, date, branch\n"x/../scans/a.tif", 007, "$1,250.50", 2026-03-04 0:00, Zürich',
    ],
)
def test_a_manifest_as_people_save_it(listing, manifest, tmp_path, text):
    [item] = listing(manifest(text))
    assert item.item == item.source == str(tmp_path / "scans/a.tif")
    assert (item.writer, item.amount, item.date) == ("007", Decimal("1250.50"), MARCH_4)
    assert (item.extra, item.problem) == ({"branch": "Zürich"}, None)


def test_parquet_types_need_no_spelling(listing, tmp_path):
    columns = {
        "Path": ["a.tif", "b.tif"],
        "account": [123456789012.0, float("nan")],
        "amount": [0.1 + 0.2, 1e7],
        "limit": [Decimal("1.250"), None],
        "date": [datetime.datetime(2026, 3, 4, 23, 30), None],
        "page": [2, None],
        "returned": [True, False],
        "tags": [["x"], None],
    }
    pq.write_table(pa.table(columns), tmp_path / "export")
    first, second = listing(tmp_path / "export", decimal_mark=",")
    assert (first.account, first.amount, first.limit) == ("123456789012", Decimal("0.30"), Decimal("1.25"))
    assert (first.date, first.page, first.returned, first.extra) == (MARCH_4, 2, True, {"tags": "['x']"})
    assert (second.account, second.amount, second.date, second.problem) == (None, 10**7, None, None)


def test_pages_boxes_and_mandates(listing, manifest):
    header = "path,writer,page,x0,y0,x1,y1,Valid From,valid-until,limit,two_signatures_above\n"
    boxed, whole = listing(manifest(header + "a.tif,w,2,1,2.0,30,40,2026-03-04,20270101,500,100\na.tif,w\n"))
    assert boxed.item == f"{whole.item}#page=2#box=1,2,30,40"
    assert (boxed.page, boxed.box, whole.box) == (2, Box(1, 2, 30, 40), None)
    assert (boxed.valid_from, boxed.valid_until.year) == (MARCH_4, 2027)
    assert (boxed.limit, boxed.two_signatures_above) == (500, 100)


@pytest.mark.parametrize(
    ("column", "cell", "remedy"),
    [
        ("date", "01/02/2026", "--date-order"),
        ("date", "2026-02-30", "2026-03-31"),
        ("amount", "1.250", "--decimal-mark"),
        ("amount", "-5", "unsigned"),
        ("account", "1.23457E+11", "as text"),
        ("page", "0", "from 1"),
        ("x0", "5", "all four"),
        ("returned", "maybe", "yes, no"),
    ],
)
def test_a_bad_cell_costs_only_its_row(listing, manifest, column, cell, remedy):
    good, bad = listing(manifest(f"Title\npath,writer,{column}\na.tif,w,\nb.tif,w,{cell}\n"))
    assert good.problem is None
    assert all(part in bad.problem for part in ("Line 4", cell, remedy))


def test_rows_that_name_no_usable_file_are_kept(listing, manifest):
    rows = ",w\nC:\\scans\\a.tif,w\na,b.tif,w\ns3://me:hunter2@bucket/a.tif?X-Amz-Signature=hunter2,w\n"
    items = listing(manifest("path,writer\n" + rows.replace("s3", "unknown")))
    for item, cause in zip(items, ["no path", "Windows path", "more cells", "credential"], strict=True):
        assert cause in item.problem
    assert "hunter2" not in repr(items)


def test_a_manifest_that_stops_in_a_row_says_so(listing, manifest):
    whole, cut = listing(manifest(CLEAN + "scans/b.tif,007,12"))
    assert whole.problem is None and "seems cut off" in cut.problem
    assert not any(item.problem for item in listing(manifest(CLEAN + "scans/b.tif,007,12\n")))


def test_ambiguity_is_settled_by_the_user_or_openly_by_the_column(listing, manifest):
    text = "path;writer;date;amount\na.tif;w;04/03/2026;1.250\n"
    [item] = listing(manifest(text), date_order="mdy", decimal_mark=".")
    assert (item.date.month, item.amount) == (4, Decimal("1.25"))
    telling = manifest(text + "b.tif;w;25/03/2026;12,50\n")
    item, _ = listing(telling)
    assert (item.date, item.amount, len(listing(telling, Notice))) == (MARCH_4, 1250, 2)
    item, *_ = listing(manifest(text + "b.tif;w;25/03/2026\nc.tif;w;03/25/2026\n"))
    assert "--date-order" in item.problem


def test_repeated_rows_are_one_item_but_every_claim_is_kept(listing, manifest):
    items = listing(manifest("path,writer\na.tif,ann\n./a.tif,ann\na.tif,bob\na.tif,bob\n"))
    assert [item.writer for item in items] == ["ann", "bob"]
    assert items[0].item != items[1].item


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("file,writer\na.tif,w\n", "no `path` column. Its header reads: file, writer"),
        ("path;name\na.tif;w\n", "no `writer` or `account` column"),
        ("path,writer,Writer\n", "more than one `writer`"),
        ("item,path,writer\n07,a.tif,w\n7,b.tif,w\n07,c.tif,w\n", "'07' twice, on lines 2 and 4"),
        ('path,writer\na.tif,w\n"b.tif,w\nc.tif,w\n', "line 3.*quotation marks"),
        ("PK\3\4", "Save the table as CSV"),
        ("PAR1", "damaged Parquet"),
        pytest.param("x" * 1_000_001, "line over the limit", id="long line"),
    ],
)
def test_a_bad_manifest_is_named(listing, manifest, text, message):
    with pytest.raises(ParaphError, match=message):
        listing(manifest(text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(listing, manifest, encoding):
    with pytest.raises(ParaphError, match="--encoding"):
        listing(manifest(CLEAN, encoding))
    assert listing(manifest(CLEAN, encoding), encoding=encoding)[0].extra == {"branch": "Zürich"}


@pytest.mark.parametrize(
    "text", ["123450", "1,23,450.00", "123 450,00", "123'450.0", "Rs. 1,23,450/-", "USD 123450", "1.2345E+05"]
)
def test_amounts(text):
    assert str(read_amount(text)) == "123450.00"


@pytest.mark.parametrize("text", ["1,2,3", "1.2.3", ".", "12.3456", "1 2", "inf", "9" * 40, "(5)"])
def test_what_is_no_amount(text):
    with pytest.raises(ValueError, match="not an amount"):
        read_amount(text)


@pytest.mark.parametrize(
    "text", ["2026/3/25", "20260325", "25.03.26", "3/25/2026 1:00 PM", "25-Mar-26", "March 25th, 2026"]
)
def test_dates(text):
    assert read_date(text) == datetime.date(2026, 3, 25)


def in_shares(path, shares):
    (whole,) = find_sources(Place.of(path), Spelling())
    return [list(part) for (part,) in share_out([replace(whole, size=10**9)], shares)]


def test_the_shares_of_a_large_manifest_list_each_item_once_and_each_folder_in_one(listing, manifest):
    rows = [f"{f'i{n}' if n % 3 else ''},day-{n % 17}/{n % 200}.tif,{n % 7}" for n in range(900)]
    path = manifest("\n".join(["item,path,writer", *rows, rows[0], ",,1"]))
    shares = in_shares(path, 4)
    assert sorted((item for share in shares for item in share), key=repr) == sorted(listing(path), key=repr)
    folders = [{item.source.rpartition("/")[0] for item in share} for share in shares]
    assert all(folders) and sum(map(len, folders)) == len(set().union(*folders))


def test_shares_find_an_item_that_recurs_in_other_folders(manifest):
    with pytest.raises(ParaphError, match="'7' twice, on lines 2 and 3"):
        in_shares(manifest("item,path,writer\n" + "".join(f"7,day-{n}/a.tif,1\n" for n in range(9))), 4)
