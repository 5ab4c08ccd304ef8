"""Two signatures that lie close together, and the specimens on a wide card."""

import cv2
import numpy as np
import pytest

from finding.scenes import cheque, laid, overlap, printed, rescanned, signed_twice
from paraph.finding.find import find_signatures
from paraph.finding.parting import parted
from paraph.finding.view import View
from paraph.synthetic.signatures import draw_signature


def are_found(boxes, signatures, least=0.75):
    overlaps = [max((overlap(box, each.box) for each in signatures), default=0) for box in boxes]
    return len(signatures) == len(boxes) and min(overlaps) > least


@pytest.mark.parametrize("degrees", [0, 180])
@pytest.mark.parametrize(("stacked", "gap"), [(False, 25), (True, 4)], ids=["side by side", "stacked"])
def test_two_close_signatures_are_found_or_kept_as_a_pair(stacked, gap, degrees):
    merged = 0
    for first, second in ((1, 2), (3, 4), (1, 3), (2, 4)):
        page, boxes = signed_twice(draw_signature(first, 20), draw_signature(second, 21), stacked, gap)
        found = find_signatures(rescanned(page, boxes[0], degrees)[0], seeks_pair=True)
        assert are_found([rescanned(page, box, degrees)[1] for box in boxes], found.pair or found.signatures)
        merged += bool(found.pair)
    assert merged


def test_seeking_a_pair_changes_nothing_else():
    for design in range(6):
        plain, sought = (find_signatures(cheque(design)[0], seeks_pair=seeks) for seeks in (False, True))
        (one,), (other,) = plain.signatures, sought.signatures
        assert not plain.pair and (one.box, plain.detail) == (other.box, sought.detail)
        np.testing.assert_array_equal(one.ink.pixels, other.ink.pixels)


def test_a_tail_that_reaches_over_the_gap_stays_with_its_signature():
    first, second = np.zeros((2, 100, 500), np.uint8)
    cv2.ellipse(first, (102, 50), (100, 40), 0, 0, 360, 255, 3)
    cv2.line(first, (102, 90), (330, 97), 255, 2)
    cv2.ellipse(second, (395, 42), (100, 40), 0, 0, 360, 255, 3)
    for side, own in zip(parted(View(first | second)), (first, second), strict=True):
        np.testing.assert_array_equal(side.pixels, View(own).trimmed().pixels)


@pytest.mark.parametrize("shape", [(1, 1), (90, 280), (400, 600)])
def test_blank_small_or_solid_ink_has_no_clear_gap(shape):
    assert not any(parted(View(np.full(shape, shade, np.uint8)), most_cost=1) for shade in (0, 255))


def test_the_specimens_in_a_long_row_are_each_found():
    right = 0
    for writer in range(1, 9):
        page, boxes = (
            printed(np.full((400, 2500), 255, np.uint8), "SPECIMEN SIGNATURE CARD", (40, 60), 40),
            [],
        )
        page = printed(page, "Account 0012345678. The bank may honour any of these.", (40, 120), 26)
        for place in range(4):
            left = 40 + 610 * place
            specimen = cv2.resize(
                draw_signature(writer, place), None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA
            )
            page, box = laid(page, specimen[:, :580], left, 340 - len(specimen))
            page[340:342, left : left + 560] = 0
            page = printed(page, "Signature of holder", (left, 370), 20)
            boxes.append(box)
        right += are_found(boxes, find_signatures(page).signatures, least=0.6)
    assert right >= 7
