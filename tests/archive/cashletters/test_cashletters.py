import base64
import csv
import datetime
import io
import struct
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.archive.cashletters.cash_letter import CashLetter
from paraph.archive.cashletters.records import Framing, RecordReader
from paraph.archive.fetch import fetch
from paraph.archive.items import Item, Notice, PassedOver
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import Entries

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
entries = st.builds(
    Entries,
    account=st.integers(1, 10**12).map(str),
    serial=st.integers(1, 9999).map(str),
    amount=st.integers(0, 10**9).map(lambda cents: Decimal(cents).scaleb(-2)),
    date=st.dates(datetime.date(2026, 1, 1), datetime.date(2026, 1, 3)),
)
# Images hold line ends and what looks like the start of a record.
images = st.lists(
    st.sampled_from([b"\n25", b"\0\0\0P25", b"\x25", b"\0"]) | st.binary(min_size=1), min_size=1
)
images = images.map(b"".join)
kinds = st.sampled_from(["cheque", "cheque", "return", "deposit"])
documents = st.lists(st.builds(Document, entries, images, st.none() | images, kinds), max_size=5)
framings = st.sampled_from([">I", "<I", b"\n", b"\r\n"])
THREE = [Document(Entries(serial=str(n)), b"II*\0front %d" % n, b"II*\0back") for n in range(3)]
CENTS = b"0000050000"


def split(data):
    records = []
    while data:
        end = 4 + int.from_bytes(data[:4])
        records.append(data[4:end])
        data = data[end:]
    return records


def join(records, framing=">I"):
    if isinstance(framing, bytes):
        return b"".join(record + framing for record in records)
    return b"".join(struct.pack(framing, len(record)) + record for record in records)


def parse(data, kind=Item):
    records = RecordReader(io.BytesIO(data), Framing.of(data))
    return [found for found in CashLetter("letter", "").items(records) if isinstance(found, kind)]


def fronts(data):
    return [data[item.offset :][: item.length] for item in parse(data) if not item.problem]


def write(documents, ebcdic=False, framing=">I"):
    return join(split(cash_letter(documents, ebcdic=ebcdic)), framing)


@quick
@given(documents, st.booleans(), framings)
def test_what_is_written_is_read(documents, ebcdic, framing):
    data = write(documents, ebcdic, framing)
    cheques = [document for document in documents if document.kind != "deposit"]
    assert fronts(data) == [cheque.front for cheque in cheques]
    for item, cheque in zip(parse(data), cheques, strict=True):
        assert item.account == f"{cheque.entries.account}/{cheque.entries.serial}"
        for field in "routing", "serial", "amount", "date":
            assert getattr(item, field) == getattr(cheque.entries, field)
        assert item.returned == (cheque.kind == "return")
    assert len(parse(data, PassedOver)) == len(documents) - len(cheques)
    assert not parse(data, Notice)


@quick
@given(documents, st.booleans(), framings, st.data())
def test_a_cut_off_file_gives_its_whole_items_and_says_so(documents, ebcdic, framing, choose):
    data = write(documents, ebcdic, framing)
    cut = choose.draw(st.integers(84, len(data) - 5))
    *whole, last = parse(data[:cut])
    assert whole == parse(data)[: len(whole)]
    assert len(whole) >= sum(item.offset + item.length + 2 <= cut for item in parse(data))
    assert "cut off" in last.problem


@pytest.mark.parametrize("framing", [">I", b"\n"])
@pytest.mark.parametrize("junk", [b"\xff", b"7", b"\0\0\0\0\0\0"])
def test_damage_anywhere_in_an_item_spares_the_others_and_hides_none(framing, junk):
    data = write(THREE, framing=framing)
    start, stop = (data.index(b"II*\0back", data.index(cheque.front)) + 9 for cheque in THREE[:2])
    for position in range(start, stop - len(junk)):
        damaged = data[:position] + junk + data[position + len(junk) :]
        assert {THREE[0].front, THREE[2].front} <= set(fronts(damaged)), position
        assert len(parse(damaged)) >= 3, position


@quick
@given(documents, framings, st.lists(st.tuples(st.floats(0, 1), st.integers(0, 90), st.binary()), max_size=4))
def test_any_edit_leaves_distinct_items_that_lie_within_the_file(documents, framing, edits):
    data = write(documents, framing=framing)
    for where, removed, added in edits:
        position = 84 + int(where * (len(data) - 84))
        data = data[:position] + added + data[position + removed :]
    items = parse(data)
    assert len({item.item for item in items}) == len(items)
    assert all(item.problem or item.offset + item.length <= len(data) for item in items)


def test_a_length_that_ends_at_a_later_record_swallows_nothing():
    records = split(write(THREE))
    swallowing = records[4] + join(records[5:13])
    data = join([*records[:4], swallowing, *records[13:]])
    assert fronts(data) == [cheque.front for cheque in THREE[1:]]
    assert "damaged" in parse(data)[0].problem


def test_the_front_is_found_after_the_back_a_key_and_a_digital_signature():
    records = split(write(THREE[:1]))
    image = records[5][:101] + b"3   key" + b"00004sign" + records[5][110:]
    assert fronts(join([*records[:4], *records[6:8], records[4], image, *records[8:]])) == [THREE[0].front]
    [item] = parse(join([*records[:4], *records[6:]]))
    assert "no usable image" in item.problem


def test_a_lost_cheque_shows_in_the_total():
    records = split(write(THREE))
    [notice] = parse(join(records[:3] + records[8:]), Notice)
    assert "total of 375.00" in notice.text


@pytest.mark.parametrize(
    "credit", [b"61%55s" % CENTS, b"61%56s" % CENTS, b"6100" + CENTS, b"62%59s" % (b"0000" + CENTS)]
)
@pytest.mark.parametrize(("total", "is_right"), [(37500, True), (87500, True), (62500, False)])
def test_a_trailer_may_count_credits(credit, total, is_right):
    *records, trailer = split(write(THREE))
    trailer = trailer[:24] + b"%016d" % total + trailer[40:]
    assert bool(parse(join([*records[:3], credit.ljust(80), *records[3:], trailer]), Notice)) != is_right


def test_joined_and_padded_files():
    assert len(fronts(write(THREE) * 2 + bytes(100))) == len(parse(write(THREE) * 2 + bytes(100))) == 6


@pytest.mark.parametrize("spell", [bytes, base64.b16encode, base64.b64encode, base64.encodebytes])
@pytest.mark.parametrize("codec", ["latin-1", "cp037"])
def test_fronts_are_fetched_in_any_order_and_spelling(listing, tmp_path, spell, codec):
    def field(front):
        return front if spell is bytes else spell(front).decode().encode(codec)

    documents = [Document(one.entries, field(one.front)) for one in THREE]
    (tmp_path / "letter").write_bytes(write(documents, ebcdic=codec == "cp037"))
    items = listing(tmp_path / "letter")
    assert list(fetch(items + items[::-1])) == [cheque.front for cheque in THREE + THREE[::-1]]


def test_real_files(listing, shared_data):
    with (shared_data / "cash-letters/expected.csv").open() as file:
        expected = [list(row.values()) for row in csv.DictReader(file)]
    found = [
        [
            item.source.rpartition("/")[2],
            31 if item.returned else 25,
            item.routing,
            item.account,
            int(item.amount * 100),
            item.sequence,
            item.length,
        ]
        for item in listing(shared_data / "cash-letters")
        if not item.problem
    ]
    assert [list(map(str, row)) for row in found] == expected
    assert not listing(shared_data / "cash-letters", Notice)
