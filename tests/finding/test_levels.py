"""The compiled passes over pixels, against plain NumPy and SciPy."""

import numpy as np
import pytest
from scipy import ndimage

from paraph.finding import levels


@pytest.fixture(params=[(1, 1), (7, 300), (203, 97)])
def dark(request):
    return (np.random.default_rng(0).random(request.param) ** 9 * 256).astype(np.uint8)


def test_quantiles_are_those_of_the_sampled_pixels(dark):
    shares = 0.5, 0.8, 0.995
    assert (
        levels.quantiles(dark, *shares) == np.quantile(dark[::5, ::7], shares, method="inverted_cdf").tolist()
    )


def test_a_stroke_ends_at_a_share_of_the_darkest_ink_near_it(dark):
    floor = levels._pattern_darkness(*levels.quantiles(dark, 0.5, 0.8))
    expected = (dark > floor) & (100 * dark.astype(int) > 42 * ndimage.maximum_filter(dark, 5).astype(int))
    np.testing.assert_array_equal(levels.strokes(dark), 255 * expected)
