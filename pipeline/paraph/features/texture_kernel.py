"""The compiled loops of `texture`."""

import math

import numpy as np

from paraph.compiled import kernel
from paraph.features.strokes_kernel import Indices, Reals
from paraph.types import Pixels

#: Strength above which a pixel is in the core of a stroke. Such pixels are counted apart.
_CORE = 170


@kernel
def count_patterns(image: Pixels, points: Indices, steps: Indices, counts: Reals) -> None:
    """Count in `counts` (radii, 512) which of the `steps` (radii, 8) from each point are as dark as it."""
    for at in points:
        for radius in range(len(steps)):
            code = 1 if image[at] > _CORE else 0
            for step in range(8):
                code = 2 * code + (image[at + steps[radius, step]] >= image[at])
            counts[radius, code] += 1


@kernel
def differentiate(image: Pixels, points: Indices, right: int, down: int, measures: Reals) -> None:
    """Fill `measures` (n, 11) with the flat image's slopes and curvatures, over steps `right` and `down`."""
    for point in range(len(points)):
        at = points[point]
        here, east, west = image[at] / 255, image[at + right] / 255, image[at - right] / 255
        north, south = image[at - down] / 255, image[at + down] / 255
        north_east, north_west = image[at - down + right] / 255, image[at - down - right] / 255
        south_east, south_west = image[at + down + right] / 255, image[at + down - right] / 255
        x = 2 * (east - west) + north_east - north_west + south_east - south_west
        y = 2 * (south - north) + south_west - north_west + south_east - north_east
        xx, yy = 4 * (east + west - 2 * here), 4 * (north + south - 2 * here)
        xy = north_west + south_east - north_east - south_west
        slope = math.sqrt(x * x + y * y) + 0.02
        cosine, sine = (x * x - y * y) / slope**2, 2 * x * y / slope**2
        along_edge = (xx + yy) / 2 - cosine * (xx - yy) / 2 - sine * xy
        twist = cosine * xy - sine * (xx - yy) / 2
        for column, value in enumerate((here, x, y, xx, yy, xy, slope, cosine, sine, along_edge, twist)):
            measures[point, column] = np.float32(value)
