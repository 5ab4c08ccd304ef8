"""Loops over every pixel, each in place of several passes."""

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Pixels


@kernel
def count_up_to(image: Pixels, down: int, across: int, counts: NDArray[np.int64]) -> None:
    """Count in `counts` (256,) the pixels up to each value, in steps `down` and `across`."""
    for y in range(0, len(image), down):
        for x in range(0, image.shape[1], across):
            counts[image[y, np.uint32(x)]] += 1
    for value in range(1, 256):
        counts[value] += counts[value - 1]


@kernel
def keep_within_edges(dark: Pixels, floor: int, percent: int, darkest: Pixels) -> None:
    """Turn the flat `darkest` into a mask of where `dark` exceeds both `floor` and this `percent` of it."""
    least, share = np.uint8(floor), np.uint8(percent)
    for at in range(len(dark)):
        is_inked = (dark[at] > least) & (np.uint16(dark[at] * 100) > np.uint16(darkest[at] * share))
        darkest[at] = 255 * is_inked
