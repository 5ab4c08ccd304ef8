"""The loop that finds the ridges of blurred ink."""

import numpy as np

from paraph.compiled import kernel
from paraph.types import Reals

#: In pixels. A ridge that is further away is a neighbour's.
_REACH = 0.55


@kernel
def find_ridges(image: Reals, faintest: float, ridges: Reals) -> tuple[int, float]:
    """Write each ridge point's x, y, bend, and the cosine and sine of twice its angle to `ridges` (5, n).

    The Hessian's steeper axis lies across a stroke, and the ridge is where the slope along it is zero.
    Returns the count of points, and the sharpest bend anywhere.
    """
    count, sharpest = 0, 0.0
    for y in range(len(image) - 2):
        above, level, below = image[y], image[y + 1], image[y + 2]
        for x in range(len(level) - 2):
            here = level[x + 1]
            if here > faintest:
                xx, yy = level[x] + level[x + 2] - 2 * here, above[x + 1] + below[x + 1] - 2 * here
                cos, sin = yy - xx, (above[x + 2] + below[x] - above[x] - below[x + 2]) / 2
                gap = np.sqrt(cos * cos + sin * sin)
                bend = (gap - xx - yy) / 2
                sharpest = max(sharpest, bend)
                slope_x, slope_y = level[x + 2] - level[x], below[x + 1] - above[x + 1]
                scale = 1 / (4 * max(gap, 1e-9) * max(bend, 1e-3))
                right = ((gap + cos) * slope_x + sin * slope_y) * scale
                down = ((gap - cos) * slope_y + sin * slope_x) * scale
                if max(abs(right), abs(down)) < _REACH:
                    ridges[0, count], ridges[1, count], ridges[2, count] = x + right, y + down, bend
                    ridges[3, count], ridges[4, count] = cos, sin
                    count += 1
    return count, sharpest
