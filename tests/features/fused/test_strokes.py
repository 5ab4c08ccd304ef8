"""Centre lines, patches and texture, against shapes whose answers are known."""

import cv2
import numpy as np
import pytest
from skimage.morphology import thin

from paraph.features.fused import codebook, texture
from paraph.features.fused.patches import describe
from paraph.features.fused.strokes import _standard_pose, resample, trace, written
from paraph.synthetic.signatures import sample_inks


def ring(radius=100, pen=5):
    side = 2 * (radius + pen) + 20
    return cv2.circle(np.zeros((side, side), np.uint8), (side // 2, side // 2), radius, 1, pen)


def strokes_of(pixels):
    return trace(written(resample(pixels)))


@pytest.mark.parametrize("writer", range(3))
def test_centre_lines_are_those_of_scikit_image(writer):
    mask = written(resample(sample_inks(writer, 1)[0].pixels))
    # Its two passes come in the other order.
    expected = np.argwhere(np.flip(thin(np.flip(mask)))).T[::-1].astype(np.float32)
    expected -= expected.mean(axis=1, keepdims=True)
    np.testing.assert_allclose(trace(mask).points, _standard_pose(expected) @ expected, atol=1e-4)


@pytest.mark.parametrize(("radius", "pen"), [(60, 3), (100, 5), (100, 11)])
def test_a_ring_has_one_size_and_tangent_directions_whatever_the_pen(radius, pen):
    strokes = trace(ring(radius, pen))
    x, y = strokes.points
    np.testing.assert_allclose(np.hypot(x, y), np.sqrt(2), rtol=0.04)
    assert np.cos(strokes.directions - 2 * np.arctan2(x, -y)).mean() > 0.97
    assert strokes.clarity.mean() > 0.9
    assert strokes.widths.mean() * radius / np.sqrt(2) == pytest.approx(pen + 1, abs=1.5)


def test_any_first_patches_cover_the_path():
    strokes = strokes_of(sample_inks(0, 1)[0].pixels)
    places, _ = describe(strokes, 200)
    for count in 20, 200:
        distances = np.linalg.norm(places[:count, None] - strokes.points.T[::2], axis=2)
        between = np.linalg.norm(places[:count, None] - places[:count], axis=2) + 9 * np.eye(count)
        assert distances.min(axis=0).max() <= between.min() + 1e-5


def test_patches_barely_notice_the_resolution_but_tell_writers_apart():
    def patches(pixels):
        return describe(strokes_of(pixels), 200)[1]

    def distance(pixels):
        return codebook.nearest(patches(ink), patches(pixels)).mean()

    ink = sample_inks(0, 1)[0].pixels
    assert 2 * distance(cv2.resize(ink, None, fx=2, fy=2)) < distance(sample_inks(1, 1)[0].pixels)


def test_patterns_are_counted_as_plain_numpy_counts_them():
    image = resample(sample_inks(0, 1)[0].pixels)
    y, x = np.nonzero(image > 35)
    for radius, found in zip(
        (1, 2, 4), texture.patterns(image, texture.touched(image)).reshape(3, 512), strict=True
    ):
        around = [
            image[y + radius * dy, x + radius * dx] for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy
        ]
        codes = 2 ** np.arange(8, -1, -1) @ np.vstack([image[y, x] > 170, around >= image[y, x]])
        np.testing.assert_allclose(found**2, np.bincount(codes, minlength=512) / len(codes), atol=1e-6)


def test_covariances_notice_a_rough_line_more_than_another_take():
    first, second = (resample(ink.pixels, 1) for ink in sample_inks(0, 2))
    rough = (first * np.random.default_rng(0).uniform(0.5, 1, first.shape)).astype(np.uint8)
    smooth, again, changed = (
        texture.covariances(one, texture.touched(one)) for one in (first, second, rough)
    )
    assert smooth.shape == (texture.COVARIANCES,)
    assert np.linalg.norm(changed - smooth) > np.linalg.norm(again - smooth)


def test_clusters_settle_on_the_means_of_their_points():
    points = np.random.default_rng(0).normal(size=(400, 3)).astype(np.float32)
    points[200:] += 20
    centres = np.sort(codebook.cluster(points, 2), axis=0)
    np.testing.assert_allclose(centres, [points[:200].mean(axis=0), points[200:].mean(axis=0)], atol=1e-3)
