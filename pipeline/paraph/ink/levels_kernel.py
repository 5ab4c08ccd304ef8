"""Loops over every pixel, each in place of several passes."""

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Pixels


@kernel
def count_up_to(image: Pixels, down: int, across: int, least: int, counts: NDArray[np.int64]) -> None:
    """Count in `counts` (256,) the pixels from `least` up to each value, in steps `down` and `across`."""
    seen = inked = 0
    for y in range(0, len(image), down):
        row = image[y, ::across]
        seen += len(row)
        for x in range(len(row)):
            if row[x]:  # counting all that paper in one place would make each count wait for the last
                counts[row[x]] += 1
                inked += 1
    counts[0], total = seen - inked, 0
    for value in range(256):
        total += counts[value] * (value >= least)
        counts[value] = total


@kernel
def keep_within_edges(dark: Pixels, floor: int, percent: int, darkest: Pixels) -> None:
    """Turn `darkest` into a mask of where `dark` exceeds both `floor` and this `percent` of it. All are flat."""
    least, share = np.uint8(floor), np.uint8(percent)
    for at in range(len(dark)):
        is_inked = (dark[at] > least) & (np.uint16(dark[at] * 100) > np.uint16(darkest[at] * share))
        darkest[at] = 255 * is_inked
