"""The compiled loops of the default method's features, against plain NumPy and SciPy."""

import numpy as np
import pytest
from scipy import linalg, ndimage, special

from paraph.features.copies.centrelines_kernel import find_ridges
from paraph.features.fused import codebook, texture
from paraph.features.fused.patches_kernel import draw_strokes, sample_grids
from paraph.features.fused.strokes import resample
from paraph.synthetic.signatures import sample_inks


@pytest.fixture(params=range(3))
def image(request):
    return resample(sample_inks(request.param, 1)[0].pixels)


def shared_out(shape, y, x, amounts=1.0):
    """Each amount, shared among the four cells around it."""
    cells = np.zeros(shape)
    for row in np.floor(y), np.floor(y) + 1:
        for column in np.floor(x), np.floor(x) + 1:
            shares = (1 - abs(y - row)) * (1 - abs(x - column))
            np.add.at(cells, (row.astype(int), column.astype(int)), amounts * shares)
    return cells


def test_strokes_are_drawn_on_their_planes():
    random = np.random.default_rng(0)
    pixels = random.uniform(0, 9, (2, 300)).astype("f")
    directions, clarity, swell = random.uniform([[-3], [0], [-4]], [[3], [1], [12]], (3, 300)).astype("f")
    planes = np.zeros((10, 10, 6), "f")
    draw_strokes(pixels, directions, clarity, swell, planes)

    apart = abs(np.angle(np.exp(1j * (directions - np.pi / 2 * np.arange(4)[:, None]))))
    along = clarity * np.maximum(1 - apart / (np.pi / 2), 0) + (1 - clarity) / 4
    amounts = [
        *along * np.clip(1 + 0.15 * swell, 0.5, 2.5) ** 1.5,
        0.5 * np.clip(swell - 1 / 3, 0, 10),
        0.8 * np.clip(-swell - 1 / 3, 0, 10),
    ]
    expected = [shared_out((10, 10), *pixels[::-1], amount) for amount in amounts]
    np.testing.assert_allclose(planes, np.dstack(expected), atol=1e-4)


def test_grids_are_sampled_as_scipy_interpolates():
    random = np.random.default_rng(0)
    planes, centres = random.random((20, 30, 6), "f"), random.uniform(4, 15, (2, 7)).astype("f")
    steps, cells = np.array([-3.6, -1.2, 1.2, 3.6], "f"), np.empty((7, 96), "f")
    sample_grids(planes, centres, steps, cells)
    for (x, y), found in zip(centres.T, cells, strict=True):
        grid = np.meshgrid(y + steps, x + steps, np.arange(6), indexing="ij")
        expected = ndimage.map_coordinates(planes, grid, order=1).ravel()
        np.testing.assert_allclose(found**2, expected / expected.sum(), atol=1e-6)


def test_covariances_are_those_of_scipys_derivatives(image):
    y, x = np.array(np.nonzero(image > 35))[:, :: 2 + np.count_nonzero(image > 35) // 12_000]
    coarse = ndimage.gaussian_filter(image.astype(float), 2.1, radius=6, mode="mirror").round()
    columns = []
    for step, smooth in (1, image / 255), (3, coarse / 255):
        around = smooth[y + step * np.arange(-1, 2)[:, None, None], x + step * np.arange(-1, 2)[:, None]]
        mean, slope, bend, same = [1, 2, 1], [-1, 0, 1], [4, -8, 4], [0, 1, 0]
        filters = [(same, same), (mean, slope), (slope, mean), (same, bend), (bend, same), (slope, slope)]
        here, dx, dy, xx, yy, xy = (np.einsum("i,j,ijn->n", down, across, around) for down, across in filters)
        length = np.hypot(dx, dy) + 0.02
        turn = ((dx + 1j * dy) / length) ** 2
        curve = ((xx - yy) / 2 + 1j * xy) * turn.conj()
        columns += [
            here,
            dx,
            dy,
            xx,
            yy,
            xy,
            length,
            turn.real,
            turn.imag,
            (xx + yy) / 2 - curve.real,
            curve.imag,
        ]
    table = np.column_stack([*columns, x / (x.std() + 1), y / (y.std() + 1)])
    parts = [*np.array_split(table[np.argsort(x, kind="stable")], 3), *np.array_split(table, 2)]
    logarithms = [linalg.logm((np.cov(part.T, bias=True) + 1e-4 * np.eye(24)) / 0.03) for part in parts]
    expected = np.concatenate([logarithm[np.triu_indices(24)] for logarithm in logarithms])
    np.testing.assert_allclose(texture.covariances(image, texture.touched(image)), expected, atol=0.03)


def test_the_ridge_of_a_slanted_line_lies_on_it():
    y, x = np.indices((60, 80))
    angle = 0.4
    across = (x - 40.3) * np.cos(angle) + (y - 30) * np.sin(angle)
    line = np.exp(-(across**2) / (2 * 2.5**2)).astype("f")
    ridges = np.empty((5, line.size), "f")
    count, sharpest = find_ridges(line, 0.5, ridges)
    x, y, _, cos, sin = ridges[:, :count] + [[1], [1], [0], [0], [0]]
    assert count >= 58 and abs((x - 40.3) * np.cos(angle) + (y - 30) * np.sin(angle)).max() < 0.05
    np.testing.assert_allclose(np.arctan2(sin, cos) / 2, angle, atol=0.02)
    assert sharpest == pytest.approx(1 / 2.5**2, rel=0.05)


def test_the_nearest_of_whole_numbers_is_exact():
    these, those = np.random.default_rng(0).integers(-14, 15, (2, 50, 42))
    expected = ((these[:, None] - those) ** 2).sum(axis=2).min(axis=0)
    np.testing.assert_array_equal(codebook.nearest(these.astype("f"), those.astype("f")), expected)


def test_residuals_pool_each_signature_alone():
    random = np.random.default_rng(0)
    words, signatures = random.normal(0, 2, (5, 42)).astype("f"), random.normal(0, 2, (3, 30, 42)).astype("f")
    for patches, found in zip(signatures, codebook.residuals(words, signatures), strict=True):
        gaps = patches - words[:, None]
        shares = special.softmax(-(gaps**2).sum(axis=2) / (0.15 * 14**2), axis=0)
        sums = (shares[..., None] * gaps).sum(axis=1)
        sums /= np.sqrt(np.linalg.norm(sums, axis=1, keepdims=True) + 0.01)
        np.testing.assert_allclose(found, sums.ravel() / np.linalg.norm(sums), atol=1e-4)
        np.testing.assert_array_equal(found, codebook.residuals(words, patches[None])[0])
