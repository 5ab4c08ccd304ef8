import numpy as np
import pytest
from benchmarks import plain
from PIL import Image
from skimage.transform import radon as skimage_radon

from paraph.features.radon import line_histogram, projection_weights, summarise
from paraph.synthetic.signatures import sample_inks

PAPERS_GROUPS = [[1, 2, 3], [4, 5], [6]]


def line(degrees, width, size=151):
    y, x = np.mgrid[:size, :size] - size // 2
    across = x * np.sin(np.radians(degrees)) + y * np.cos(np.radians(degrees))
    return (abs(across + 0.01) < width / 2) & (np.hypot(x, y) < size / 2)


def test_the_kernel_agrees_with_a_full_search():
    assert_agrees([sample_inks(writer, 1)[0].pixels > 127 for writer in range(2)])


def test_the_kernel_agrees_with_a_full_search_on_real_signatures(shared_data):
    files = [shared_data / name for name in ("cedar/w001/g01.png", "hindi/w001/g01.tif")]
    assert_agrees([np.array(Image.open(file).convert("L")) < 128 for file in files])


def assert_agrees(signatures):
    matrix = plain.projection_matrix()
    for inked in signatures:
        fast, full = line_histogram(inked), plain.full_search(inked, matrix)
        assert fast.sum() == pytest.approx(full.sum(), rel=0.01)
        for groups, degrees in (PAPERS_GROUPS, 5), ([[width] for width in range(1, 7)], 3):
            ours, theirs = summarise(fast, groups, degrees), summarise(full, groups, degrees)
            assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) >= 0.99


def test_the_projections_are_those_of_scikit_image():
    y, x = np.mgrid[-15:16, -15:16]
    blob = np.exp(-((x - 4) ** 2 / 18 + (y + 3) ** 2 / 8)) * (np.hypot(x, y) <= 15)
    degrees = np.arange(0, 180, 7)
    ours = np.tensordot(blob, projection_weights(31, degrees, 15), 2)
    # scikit-image names a projection by its axis, which is square to the line.
    theirs = skimage_radon(blob, degrees - 90.0).T
    np.testing.assert_allclose(ours, theirs, atol=0.04 * theirs.max())


@pytest.mark.parametrize("degrees", [0, 4, 17, 45, 76, 90, 112, 135, 177])
def test_a_line_is_found_at_its_angle(degrees):
    counts = line_histogram(line(degrees, 3)).sum(axis=0)
    error = (np.arange(180) - degrees + 90) % 180 - 90
    assert abs(np.average(error, weights=counts)) < 1
    assert counts[abs(error) <= 5].sum() > 0.9 * counts.sum()


@pytest.mark.parametrize("degrees", [0, 30, 90])
def test_a_wider_line_is_counted_as_wider(degrees):
    # The level cuts off a line's two edge offsets, and the circular mask narrows one that is off centre.
    widths = [line_histogram(line(degrees, width)).sum(axis=1) for width in (3, 5, 7, 15)]
    assert widths[0].argmax() + 1 == 1
    assert widths[1].argmax() + 1 in (2, 3)
    assert np.all(np.diff([np.average(range(6), weights=counts) for counts in widths]) > 0)
    assert [np.flatnonzero(counts).max() + 1 for counts in widths[2:]] in ([5, 6], [6, 6])


def test_a_stroke_shorter_than_the_validity_is_no_line():
    dash = np.ones((3, 18), bool)
    assert line_histogram(dash).sum() == 0
    assert line_histogram(dash, validity=0.5).sum() > 0
    assert line_histogram(dash, window=20, step=1).sum() > 0


def test_summarising_adds_widths_and_angles_and_divides_by_the_maximum():
    histogram = np.zeros((6, 180), np.int32)
    histogram[0, 0], histogram[2, 4], histogram[3, 5], histogram[5, 179] = 3, 5, 4, 2
    vector = summarise(histogram, PAPERS_GROUPS, 5)
    assert len(vector) == 108
    assert {int(index): vector[index] for index in np.flatnonzero(vector)} == {0: 1, 37: 0.5, 107: 0.25}
