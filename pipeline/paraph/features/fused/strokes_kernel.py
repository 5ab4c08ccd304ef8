"""The compiled loops of `strokes`.

Images are flat. Indices are unsigned and only added to, which spares each look a test for negative ones.
"""

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Offsets, Pixels, Reals


@kernel
def thin(mask: Pixels, row: np.uint32, corners: Offsets, removable: NDArray[np.bool_]) -> int:
    """Peel the 0/1 `mask` down to lines, in place. Returns how many of `corners` are left, at its front.

    `corners` lie one pixel above and to the left of the ink. `removable` (2, 256) judges a pixel by its eight
    neighbours, from each side in turn.
    """
    doomed = np.empty(len(corners), np.uint32)
    left, side, idle = len(corners), 0, 0
    while idle < 2:
        kept = removed = np.uint32(0)
        for top in corners[:left]:
            middle, bottom = np.uint32(top + row), np.uint32(top + row + row)
            code = mask[top + 1] | mask[top + 2] << 1 | mask[middle + 2] << 2 | mask[bottom + 2] << 3
            code |= mask[bottom + 1] << 4 | mask[bottom] << 5 | mask[middle] << 6 | mask[top] << 7
            # Writing both lists spares a branch that cannot be predicted.
            doomed[removed], corners[kept] = middle + 1, top
            goes = removable[side, code]
            removed, kept = np.uint32(removed + goes), np.uint32(kept + (not goes))
        for at in doomed[:removed]:
            mask[at] = 0
        left, side, idle = int(kept), 1 - side, 0 if removed else idle + 1
    return left


@kernel
def look_around(image: Pixels, corners: Offsets, steps: Offsets, found: Reals) -> None:
    """Fill `found` (m, n) with the pixels that lie `steps` (m,) on from each of `corners` (n,)."""
    for step in range(len(steps)):
        shifted = image[steps[step] :]
        for point in range(len(corners)):
            found[step, point] = shifted[corners[point]]
