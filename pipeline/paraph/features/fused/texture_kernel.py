"""The compiled loops of `texture`. Images are flat."""

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Offsets, Pixels, Reals

#: How many `differentiate` takes at a point.
MEASURES = 11
#: Strength above which a pixel is in the core of a stroke. Such pixels are counted apart.
_CORE = 170


@kernel
def count_patterns(image: Pixels, points: Offsets, steps: NDArray[np.int64], counts: Offsets) -> None:
    """Count in `counts` (radii, 512) which of the `steps` (radii, 8) from each point are as dark as it."""
    if not len(points):
        return
    # Vector registers compare every pixel sooner than a loop looks around the inked ones.
    first, stop = points[0], points[-1] + 1
    centres, codes = image[first:stop], np.empty(stop - first, np.uint8)
    for radius in range(len(steps)):
        for step in steps[radius]:
            others = image[first + step : stop + step]
            for at in range(len(codes)):
                codes[at] = codes[at] + codes[at] + (others[at] >= centres[at])
        for point in points:
            counts[radius, 256 * (image[point] > _CORE) + codes[np.uint32(point - first)]] += 1


@kernel
def differentiate(image: Pixels, corners: Offsets, right: int, down: int, measures: Reals) -> None:
    """Fill the first rows of `measures` (11, n) with slopes and curvatures, over steps `right` and `down`.

    `corners` lie one step of each before the points.
    """
    around = np.empty((9, len(corners)), np.float32)
    for neighbour in range(9):
        shifted = image[neighbour // 3 * down + neighbour % 3 * right :]
        for point in range(len(corners)):
            around[neighbour, point] = np.float32(shifted[corners[point]]) / np.float32(255)
    two, four = np.float32(2), np.float32(4)
    for point in range(len(corners)):
        north_west, north, north_east = around[0, point], around[1, point], around[2, point]
        west, here, east = around[3, point], around[4, point], around[5, point]
        south_west, south, south_east = around[6, point], around[7, point], around[8, point]
        x = two * (east - west) + north_east - north_west + south_east - south_west
        y = two * (south - north) + south_west - north_west + south_east - north_east
        xx, yy = four * (east + west - two * here), four * (north + south - two * here)
        xy = north_west + south_east - north_east - south_west
        slope = np.sqrt(x * x + y * y) + np.float32(0.02)
        cosine, sine = (x * x - y * y) / slope**2, two * x * y / slope**2
        along_edge = (xx + yy) / two - cosine * (xx - yy) / two - sine * xy
        twist = cosine * xy - sine * (xx - yy) / two
        for row, value in enumerate((here, x, y, xx, yy, xy, slope, cosine, sine, along_edge, twist)):
            measures[row, point] = value
