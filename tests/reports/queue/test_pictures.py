import io
import math

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from paraph.finding.signature import Ink
from paraph.reports.queue.compare import _unlike
from paraph.reports.queue.pictures import SHEET, Comparison, Drawing, comparison, show_cheque
from paraph.synthetic.cheques import draw_cheque
from paraph.synthetic.signatures import draw_signature, sample_inks


def opened(picture):
    return np.asarray(Image.open(io.BytesIO(picture)).convert("L"))


def beside(ink, references):
    return comparison(ink, None, {"Ann": map(Drawing, references)})


def test_the_closest_references_are_shown():
    questioned, *own = sample_inks(1, 4)
    others = [sample_inks(writer, 1)[0] for writer in (2, 3, 4)]
    assert set(beside(questioned, [*others, *own]).references["Ann"]) == {Drawing(ink).picture for ink in own}
    assert beside(questioned, [*own, questioned]).references["Ann"][0] == Drawing(questioned).picture


@pytest.mark.parametrize("across", [0.25, 0.5, 0.75])
def test_an_added_stroke_is_where_a_signature_differs_most(across):
    reference = np.zeros((SHEET[1] - 20, SHEET[0] - 20), np.uint8)
    cv2.putText(reference, "minimum", (5, 190), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 4, 255, 1)
    cv2.rectangle(reference, (0, 0), reference.shape[::-1], 255, 6)
    centre = (round(across * reference.shape[1]), 60)
    altered = cv2.circle(reference.copy(), centre, 16, 255, 4)

    spot = beside(Ink(altered), [Ink(reference)]).spots[0]
    assert math.dist((spot.x - 10, spot.y - 10), centre) < 40  # within the glow that the page draws
    assert beside(Ink(reference), [Ink(altered), Ink(reference)]).spots == ()


def test_a_bitonal_cheque_is_shown_exactly_and_a_grey_one_is_shrunk():
    bitonal, box = draw_cheque(draw_signature(1, 0), 0, 0)
    assert np.array_equal(opened(show_cheque(bitonal, [box]).picture), bitonal)

    grey, box = draw_cheque(draw_signature(1, 0), 0, 0, grey=True)
    shown = show_cheque(grey, [box])
    assert opened(shown.picture).shape[1] < grey.shape[1] == shown.size[0]
    assert shown.boxes == [box]
    assert len(shown.picture) < 40_000


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 1), (2500, 2500)])
@pytest.mark.parametrize("shade", [0, 255])
def test_any_ink_fits_the_sheet(shape, shade):
    ink = Ink(np.full(shape, shade, np.uint8))
    assert opened(beside(ink, sample_inks(1, 1)).signature).shape == SHEET[::-1]
    assert opened(show_cheque(ink.pixels, []).picture).size


def test_nothing_is_drawn_from_nothing():
    assert beside(None, []) == Comparison(None, None, {}, ())


def test_unlikeness_is_that_of_the_best_shift():
    ours, theirs = np.random.default_rng(0).random((2, 4, 14, 32), np.float32)
    padded = np.pad(theirs, [(0, 0), (2, 2), (2, 2)])
    squares = [((padded[:, y : y + 14, x : x + 32] - ours) ** 2).sum(axis=0) for y, x in np.ndindex(5, 5)]
    expected = ndimage.uniform_filter(squares, (1, 3, 3), mode="mirror").min(axis=0)
    np.testing.assert_allclose(_unlike(ours, theirs), expected, atol=1e-5)
