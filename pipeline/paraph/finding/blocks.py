"""Solid print: barcodes, heavy borders and icons, in a level image at about 200 dpi."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from paraph.finding.levels import grown
from paraph.finding.marks import without_stumps
from paraph.finding.marks_kernel import Table
from paraph.types import Box, Pixels

# All in pixels.
_SHORTEST_BAR, _LONGEST_BAR = 19, 110
_WIDEST_SPACE = 18
_SHORTEST_BARCODE = 70
#: Rows in which the bars of a barcode have nearly the same ends.
_EVEN_ROWS = 16
#: Only this many of the commonest pairs of ends are tried.
_MOST_SHAPES = 6
#: The path of what is left of a padlock once its body is gone.
_SHACKLE = 55
#: The share of a square that an icon fills, keyhole and all.
_FILLED = 0.86


def barcodes(runs: Table) -> Iterator[Box]:
    """Upright stacks of level bars that all start and end together, among an image's horizontal runs."""
    rows, starts, ends, _ = runs.compress(runs[2] - runs[1] >= _SHORTEST_BAR, axis=1)
    shapes = Counter((starts // 3 << 16 | ends // 3)[ends - starts <= _LONGEST_BAR].tolist())
    even = sorted((-count, shape) for shape, count in shapes.items() if count >= _EVEN_ROWS)
    for _, shape in even[:_MOST_SHAPES]:
        x0, x1 = (3 * third + 1 for third in divmod(shape, 1 << 16))
        slack = 2 + (x1 - x0) // 20
        left, right = np.abs(starts - x0) <= slack, np.abs(ends - x1) <= slack
        # A stroke may run into one end of a bar.
        bars = rows[(left & (ends >= x1 - slack)) | (right & (starts <= x0 + slack))]
        spaces = (bars[1:] - bars[:-1] > _WIDEST_SPACE).nonzero()[0] + 1
        for first, last in pairwise([0, *spaces.tolist(), len(bars)]):
            y0, y1 = int(bars[first]), int(bars[last - 1]) + 1
            if y1 - y0 < _SHORTEST_BARCODE or last - first < 0.25 * (y1 - y0):
                continue
            # The stems of tall print are as even, but have other ink between them.
            _, firsts, lasts, _ = runs[:, slice(*runs[0].searchsorted((y0, y1)))]
            ink = (np.minimum(lasts, x1) - np.maximum(firsts, x0)).clip(0).sum()
            if (last - first) * (x1 - x0) >= (0.55 if y1 - y0 > 2 * _SHORTEST_BARCODE else 0.75) * ink:
                yield Box(max(0, x0 - slack), max(0, y0 - 2), x1 + slack, y1 + 2)


def without_blots(writing: Pixels, pen: float) -> Pixels:
    """Cut out solid shapes, such as a padlock, that are far thicker than a pen of this width draws."""
    side = max(19, round(4.5 * pen)) | 1
    fill = cv2.blur(writing, (side, side))
    if fill.max() <= _FILLED * 255:
        return writing
    cores = (fill > _FILLED * 255) * np.uint8(255)
    return without_stumps(writing, writing & ~grown(cores, side // 2 + 5), _SHACKLE)
