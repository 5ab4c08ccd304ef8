"""The quick passes over pixels, against plain NumPy."""

import numpy as np
import pytest

from paraph.finding import levels


@pytest.fixture(params=[(1, 1), (7, 300), (203, 97)])
def dark(request):
    return (np.random.default_rng(0).random(request.param) ** 9 * 256).astype(np.uint8)


def test_quantiles_are_those_of_the_sampled_pixels(dark):
    shares = 0.5, 0.8, 0.995
    assert (
        levels.quantiles(dark, *shares) == np.quantile(dark[::5, ::7], shares, method="inverted_cdf").tolist()
    )


@pytest.mark.parametrize("shape", [(224, 512), (97, 130), (700, 90)])
def test_resizing_keeps_the_ink_of_thin_lines(shape):
    image = np.zeros((1301, 2403), np.uint8)
    image[::37] = image[:, ::41] = 255
    small = levels.resized(image, shape)
    assert small.shape == shape and small.mean() == pytest.approx(image.mean(), rel=0.15)
