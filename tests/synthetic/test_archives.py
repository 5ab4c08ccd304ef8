import datetime
from collections import Counter
from decimal import Decimal

import numpy as np
import pytest

from paraph.archive.accounts import AccountRule
from paraph.archive.fetch import fetch
from paraph.archive.images.decode import decode
from paraph.archive.items import Item, PassedOver
from paraph.archive.listing import find_sources, list_items
from paraph.archive.manifests.spelling import Spelling
from paraph.errors import Unreadable
from paraph.features.copies.compare import same_writing
from paraph.finding.find import find_signatures
from paraph.places import Place
from paraph.synthetic import archives
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import Entries, as_tiff, draw_cheque
from paraph.synthetic.signatures import draw_signature
from paraph.verdicts import Verdict


def listed(place):
    return [entry for source in find_sources(place, Spelling()) for entry in list_items(source)]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return archives.write_demo(Place.of(tmp_path_factory.mktemp("demo")))


@pytest.mark.parametrize("design", range(12))
def test_a_cheque_has_its_signature_in_the_box(design):
    signed, box = draw_cheque(draw_signature(design, 0), design, 1)
    blank, no_box = draw_cheque(None, design, 1)
    height, width = signed.shape
    assert no_box is None
    assert set(np.unique(signed)) == {0, 255}
    assert width / 2 < box.x0 < box.x1 <= width
    assert height / 3 < box.y0 < box.y1 <= height
    inside = np.s_[box.y0 : box.y1, box.x0 : box.x1]
    assert np.count_nonzero((signed[inside] == 0) & (blank[inside] == 255)) > 400


def test_a_grey_cheque_keeps_its_security_pattern():
    page, _ = draw_cheque(None, 1, 1, grey=True)
    assert page.max() < 255
    assert np.ptp(np.percentile(page, [20, 90])) > 15


@pytest.mark.parametrize("ebcdic", [False, True])
def test_a_cash_letter_reads_back(tmp_path, ebcdic):
    paid = Entries(account="123456", serial="17", amount=Decimal("1234.56"), date=datetime.date(2025, 1, 2))
    page, _ = draw_cheque(draw_signature(1, 1), 0, 0, entries=paid)
    front, back = as_tiff(page), as_tiff(np.full_like(page, 255))
    documents = [
        Document(Entries(), back, kind="deposit"),
        Document(paid, front, back),
        Document(Entries(), front, kind="return"),
    ]
    place = Place.of(tmp_path / "letter.x937")
    place.write(cash_letter(documents, ebcdic=ebcdic))

    entries = listed(place)
    cheque, returned = (entry for entry in entries if isinstance(entry, Item))
    assert [type(entry) for entry in entries if not isinstance(entry, Item)] == [PassedOver]
    assert (cheque.serial, cheque.amount, cheque.date) == (paid.serial, paid.amount, paid.date)
    assert (cheque.routing, cheque.returned, returned.returned) == (paid.routing, False, True)
    assert paid.account in cheque.account
    assert np.array_equal(decode(next(fetch([cheque]))).pixels, page)


def test_an_account_too_long_for_its_record_is_refused():
    with pytest.raises(ValueError, match="too long"):
        cash_letter([Document(Entries(account="1" * 30), b"")])


def test_the_demo_shows_every_verdict_and_knows_each_item(demo):
    items = listed(demo.archive)
    truths = [demo.truth_of(item.source, item.serial) for item in items]
    assert Counter(truths) == Counter([*demo.truths.values(), archives.TWICE])
    assert {truth.verdict for truth in truths} == set(Verdict)

    references = listed(demo.references)
    assert set(Counter(reference.writer for reference in references).values()) == {6}
    assert len({reference.account for reference in references}) == 3
    assert sorted(
        Counter((AccountRule().key(item.account), item.writer) for item in listed(demo.paid)).values()
    ) == [8, 9, 16]
    assert {reference.writer for reference in references if reference.limit} == {"writer-08"}


def test_the_demo_images_are_what_their_truth_says(demo):
    items = listed(demo.archive)
    inks = {archives.GENUINE: [], archives.ORIGINAL: [], archives.COPY: []}
    for item, data in zip(items, fetch(items), strict=True):
        truth = demo.truth_of(item.source, item.serial)
        if truth == archives.BROKEN:
            with pytest.raises(Unreadable):
                decode(data)
            continue
        finding = find_signatures(decode(data).pixels)
        assert finding.problem == (truth.verdict if truth in (archives.UNSIGNED, archives.TOO_DARK) else None)
        inks.get(truth, []).extend(found.ink for found in finding.signatures)
    reference = find_signatures(draw_signature(4, 0)).signatures[0].ink
    originals = [*inks[archives.GENUINE], *inks[archives.ORIGINAL], reference]
    assert [sum(same_writing(copy, ink) for ink in originals) for copy in inks[archives.COPY]] == [1, 1, 1]


def test_ranges_of_signatures_can_be_written_apart(tmp_path):
    folder = Place.of(tmp_path)
    archives.write_signatures(folder, range(2), range(2))
    (last,) = archives.write_signatures(folder, range(1, 2), range(2, 3))
    assert Counter(item.writer for item in listed(folder)) == {"writer-00": 2, "writer-01": 3}
    assert np.array_equal(decode(last.read()).pixels, draw_signature(1, 2))
