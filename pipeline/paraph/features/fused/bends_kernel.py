"""The compiled loops of `bends`."""

import math

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Offsets, Reals


@kernel
def span_chords(
    points: NDArray[np.int32], ends: NDArray[np.int64], legs: NDArray[np.int64], ahead: Offsets, chords: Reals
) -> None:
    """Fill in the point that is each leg `ahead` (legs, n), and the smoothed `chords` (2, legs, n) to it.

    `points` (n, 2) are closed edges, one after another, which stop at `ends`.
    """
    smooth = np.empty((2, len(points)), np.float32)
    start = 0
    for end in ends:
        last, before = end - 1, end - 2
        for point in range(start, end):
            for axis in range(2):
                smooth[axis, before] = points[before, axis] + 2 * points[last, axis] + points[point, axis]
            before, last = last, point
        for leg in range(len(legs)):
            reach = legs[leg] % (end - start)
            for point in range(start, end):
                other = np.uint32(point + reach if point + reach < end else point + reach - end + start)
                here = np.uint32(point)
                ahead[leg, here] = other
                chords[0, leg, here] = smooth[0, other] - smooth[0, here]
                chords[1, leg, here] = smooth[1, other] - smooth[1, here]
        start = end


@kernel
def count_bends(headings: Reals, ahead: Offsets, histograms: Reals) -> None:
    """Share every other point among the four nearest cells of its leg's histogram (bins + 2, bins + 1).

    `headings` (legs, n) are in radians. A row is a heading, and a column a turn from it to the next chord's.
    """
    bins = histograms.shape[2] - 1
    for leg in range(len(headings)):
        for point in range(0, headings.shape[1], 2):
            turn = (headings[leg, ahead[leg, point]] - headings[leg, point]) / math.tau
            turn -= np.rint(turn)
            middle = headings[leg, point] / math.tau + turn / 2
            # Most turns are slight, so the bins are finest there.
            x = (1 + math.copysign(math.sqrt(2 * abs(turn)), turn)) / 2 * (bins - 1)
            y = (middle - np.floor(middle)) * bins
            column, row = np.uint32(x), np.uint32(y)
            right, down = x - column, y - row
            histograms[leg, row, column] += (1 - right) * (1 - down)
            histograms[leg, row, column + 1] += right * (1 - down)
            histograms[leg, row + 1, column] += (1 - right) * down
            histograms[leg, row + 1, column + 1] += right * down
