"""The local Radon transform's inner loops.

A window's ink is a few runs in each row, and the transform is linear. So a table holds the projections of
every row's prefixes, in fixed point, and a run costs one subtraction of two table rows however long it is.
"""

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Pixels

Counts = NDArray[np.int32]
#: (window * (window + 1) prefixes, angles * offsets)
Table = NDArray[np.int16]


@kernel
def find_edges(paper: Pixels, next_edge: Counts) -> None:
    """Fill `next_edge` (2, height, width + 1) with the next inked and blank column from each pixel on."""
    height, width = paper.shape
    for row in range(height):
        inked = blank = next_edge[0, row, width] = next_edge[1, row, width] = width
        for column in range(width - 1, -1, -1):
            at = np.uint32(column)
            inked, blank = (column, blank) if paper[row, at] else (inked, column)
            next_edge[0, row, at], next_edge[1, row, at] = inked, blank


@kernel
def find_runs(next_edge: Counts, top: int, left: int, window: int, runs: Counts) -> int:
    """Write the table rows that start and end each of a window's runs into `runs`, and count them."""
    count = 0
    for row in range(window):
        start = next_edge[0, top + row, left]
        while start < left + window:
            end = min(next_edge[1, top + row, start], left + window)
            runs[count, 0] = row * (window + 1) + start - left
            runs[count, 1] = row * (window + 1) + end - left
            count += 1
            start = next_edge[0, top + row, end]
    return count


@kernel
def find_peaks(
    next_edge: Counts,
    windows: Counts,
    window: int,
    table: Table,
    angles: int,
    offsets: int,
    level: float,
    peaks: Counts,
) -> None:
    """Write each window's highest projection into `peaks` (n, 3), as its height, angle and width.

    `windows` (n, 3) holds tops, lefts and the first of the `angles` to search. Each has `offsets` columns.
    """
    runs = np.empty((window * window, 2), np.int32)
    sums = np.empty(angles * offsets, np.int16)
    for number in range(len(windows)):
        count = find_runs(next_edge, windows[number, 0], windows[number, 1], window, runs)
        first = np.uint64(windows[number, 2] * offsets)
        for index in range(len(sums)):
            sums[index] = 0
        # Two runs a pass halve the stores. Row 0 is the empty prefix, so it fills up an odd count.
        runs[count, 0] = runs[count, 1] = 0
        for run in range(0, count, 2):
            start, end = np.uint64(runs[run, 0]), np.uint64(runs[run, 1])
            next_start, next_end = np.uint64(runs[run + 1, 0]), np.uint64(runs[run + 1, 1])
            for index in range(len(sums)):
                at = first + np.uint64(index)
                sums[index] += table[end, at] - table[start, at] + table[next_end, at] - table[next_start, at]

        # With the sum in the upper bits and the index in the lower, one maximum finds both.
        best = np.int32(0)
        for index in range(len(sums)):
            best = max(best, np.int32(np.int32(sums[index]) << 16 | np.int32(index)))
        height, low, high = best >> 16, best & 0xFFFF, best & 0xFFFF
        # Each projection ends in an empty offset, which stops both walks.
        while sums[low - 1] > level * height:
            low -= 1
        while high + 1 < len(sums) and sums[high + 1] > level * height:
            high += 1
        peaks[number, 0] = height
        peaks[number, 1] = windows[number, 2] + low // offsets
        peaks[number, 2] = high - low + 1
