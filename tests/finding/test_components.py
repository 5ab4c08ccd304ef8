import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from paraph.finding.components import Components, hull_of, runs_of

images = arrays(
    np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40), elements=st.sampled_from([0, 0, 90, 255])
)
quick = settings(derandomize=True, max_examples=80, deadline=None, database=None)


@quick
@given(images)
def test_components_are_opencvs(image):
    count, labels, stats, _ = cv2.connectedComponentsWithStats(image)
    pieces = Components(image)
    found = np.column_stack(
        [pieces.x0, pieces.y0, pieces.x1 - pieces.x0, pieces.y1 - pieces.y0, pieces.area, pieces.darkest]
    )
    expected = [[*stats[label], image[labels == label].max()] for label in range(1, count)]
    assert sorted(found.tolist()) == sorted(expected)


@quick
@given(images)
def test_runs_and_painted_pieces_give_the_image_back(image):
    drawn = np.zeros(image.shape, bool)
    for row, start, end in runs_of(image)[:3].T:
        drawn[row, start:end] = True
    pieces = Components(image)
    assert np.array_equal(drawn, image > 0)
    assert np.array_equal(pieces.paint(pieces.area > 0) > 0, image > 0)


def test_a_ring_has_the_length_and_width_of_its_stroke():
    y, x = np.mgrid[-60:60, -60:60]
    pieces = Components((np.abs(np.hypot(x, y) - 50) < 2).astype(np.uint8))
    assert np.allclose([pieces.length[0], pieces.stroke_width(pieces.area > 0)], [100 * np.pi, 4], rtol=0.04)


@pytest.mark.parametrize("width", [63, 64, 65, 128, 200])
def test_runs_cross_the_words_that_pixels_are_packed_in(width):
    image = (np.random.default_rng(width).random((30, width)) < np.linspace(0, 1, 30)[:, None]).view(np.uint8)
    rows, edges = np.diff(image, prepend=0, append=0).nonzero()
    assert np.array_equal(runs_of(image)[:3], [rows[::2], edges[::2], edges[1::2]])


@quick
@given(images.filter(np.any))
def test_the_hull_is_that_of_all_ink(image):
    assert cv2.contourArea(hull_of(image)) == cv2.contourArea(cv2.convexHull(cv2.findNonZero(image)))
