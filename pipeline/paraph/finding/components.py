"""The connected components of an image's ink, measured."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.finding.components_kernel import Table, list_runs, measure_components, paint_runs
from paraph.types import Box, Floats, Pixels

#: One truth value a component.
Choice = NDArray[np.bool_]


def runs_of(ink: Pixels) -> Table:
    """(4, n): the row, start and end of each run of non-zero pixels in reading order, and a spare."""
    height, width = ink.shape
    bits = np.zeros((height, width // 64 * 8 + 8), np.uint8)
    bits[:, : (width + 7) // 8] = np.packbits(ink, axis=1, bitorder="little")
    runs = np.empty((4, ink.size // 20), np.int32)
    while (count := list_runs(bits.view(np.int64), runs)) > runs.shape[1]:
        runs = np.empty((4, count), np.int32)
    return runs[:, :count].copy()


def hull_of(ink: Pixels) -> Table:
    """(n, 2): the corners (x, y) of the convex hull of the non-zero pixels. There must be some."""
    rows, starts, ends, _ = runs_of(ink)
    # Only the first and last run of a row can have a corner.
    lasts = np.append((rows[:-1] != rows[1:]).nonzero()[0], -1)
    firsts = lasts + 1
    points = np.array([starts[firsts], rows[firsts], ends[lasts] - 1, rows[lasts]]).T.reshape(-1, 2)
    return np.asarray(cv2.convexHull(points), np.int32).reshape(-1, 2)


class Components:
    """The connected pieces of an image's non-zero pixels. Each attribute has one entry a piece."""

    def __init__(self, ink: Pixels) -> None:
        self._shape = ink.shape
        ink = np.ascontiguousarray(ink)
        self._runs = runs_of(ink)
        table = np.zeros((7, self._runs.shape[1]), np.int32)
        table = table[:, : measure_components(ink, self._runs, table)]
        self.x0, self.y0, self.x1, self.y1, self.area, crossings, self.darkest = table
        #: The path of a pen that drew it. By Crofton's formula, runs along rows and columns give that.
        self.length = crossings * (np.pi / 4)

    def stroke_width(self, chosen: Choice) -> float:
        return float(self.area[chosen].sum() / max(1, self.length[chosen].sum()))

    def box(self, chosen: Choice) -> Box:
        """The box around some components; there must be at least one."""
        x0, y0, x1, y1 = (edge[chosen].tolist() for edge in (self.x0, self.y0, self.x1, self.y1))
        return Box(min(x0), min(y0), max(x1), max(y1))

    def touching(self, mask: Pixels) -> Choice:
        """The components with a run that starts or ends on a non-zero pixel of `mask`."""
        rows, starts, ends, owners = self._runs
        chosen = np.zeros(len(self.area), np.bool_)
        chosen[owners[(mask[rows, starts] | mask[rows, ends - 1]) > 0]] = True
        return chosen

    def area_within(self, axis: int, end: int) -> Floats:
        """How many of each component's pixels lie before row `end` or, for `axis` 1, before that column."""
        rows, starts, ends, owners = self._runs
        lengths = ends.clip(max=end) - starts.clip(max=end) if axis else (ends - starts) * (rows < end)
        return np.asarray(np.bincount(owners, lengths, len(self.area)), float)

    def paint(self, chosen: Choice) -> Pixels:
        """A mask that is 255 on the chosen components."""
        canvas = np.zeros(self._shape, np.uint8)
        paint_runs(canvas, self._runs, chosen)
        return canvas
