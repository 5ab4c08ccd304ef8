"""The loop that reads sketches, of which a busy writer has thousands."""

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.features.copies.centrelines import UNITS, Lines

HALF_PIXEL = UNITS // 2


@kernel
def unpack(sketches: NDArray[np.int8], lines: Lines) -> None:
    """Both are (n, 3, points). A point's third byte holds the low bits of x and y, and its direction."""
    for row in range(len(sketches)):
        for point in range(sketches.shape[2]):
            rest = sketches[row, 2, point]
            lines[row, 0, point] = (sketches[row, 0, point] << 2 | rest >> 6 & 3) * HALF_PIXEL
            lines[row, 1, point] = (sketches[row, 1, point] << 1 | rest >> 5 & 1) * HALF_PIXEL
            lines[row, 2, point] = rest & 31
