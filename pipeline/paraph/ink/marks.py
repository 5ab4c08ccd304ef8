"""Marks: the connected pieces of ink in an image, measured."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from paraph.ink.marks_kernel import Table, join_pairs, measure_marks, paint_runs
from paraph.types import Box, Pixels

#: One truth value a mark.
Choice = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]


def runs_of(ink: NDArray[Any]) -> tuple[Indices, Indices, Indices]:
    """The row, start and end of each horizontal run of non-zero pixels, in reading order."""
    height, width = ink.shape
    padded = np.zeros((height, width + 2), np.bool_)
    np.not_equal(ink, 0, out=padded[:, 1:-1])
    flat = padded.ravel()
    edges = np.flatnonzero(flat[1:] != flat[:-1])
    rows, starts = np.divmod(edges[::2], width + 2)
    return rows, starts, starts + edges[1::2] - edges[::2]


def groups_of(count: int, ones: Indices, others: Indices) -> Table:
    """For each of `count` things, the first thing that the pairs (`ones`, `others`) connect it with."""
    parents = np.arange(count, dtype=np.int32)
    join_pairs(parents, ones.astype(np.int32), others.astype(np.int32))
    return parents


class Marks:
    """The marks of non-zero pixels. Each attribute has one entry a mark, in pixels."""

    def __init__(self, ink: Pixels) -> None:
        self.shape = ink.shape
        rows, starts, ends = runs_of(ink)
        self._runs = np.array([rows, starts, ends, rows], np.int32)
        table = np.zeros((7, len(rows)), np.int32)
        count = measure_marks(np.require(ink, requirements="CW"), self._runs, table)
        self.x0, self.y0, self.x1, self.y1, self.area, crossings, self.darkest = table[:, :count]
        self.width, self.height = self.x1 - self.x0, self.y1 - self.y0
        #: Half the outline, by Crofton's formula: the path of a pen that drew the mark.
        self.length = crossings * (np.pi / 4)

    def __len__(self) -> int:
        return len(self.area)

    def stroke(self, chosen: Choice | Indices) -> float:
        """The mean stroke width of some marks."""
        return float(self.area[chosen].sum() / max(1, self.length[chosen].sum()))

    def box(self, chosen: Choice | Indices) -> Box:
        """The box around some marks; there must be at least one."""
        edges = self.x0[chosen].min(), self.y0[chosen].min(), self.x1[chosen].max(), self.y1[chosen].max()
        return Box(*map(int, edges))

    def inside(self, box: Box) -> Choice:
        within = (self.x0 >= box.x0) & (self.y0 >= box.y0) & (self.x1 <= box.x1) & (self.y1 <= box.y1)
        return np.asarray(within)

    def touching(self, mask: Pixels) -> Choice:
        """The marks with a run that starts or ends on a non-zero pixel of `mask`."""
        rows, starts, ends, marks = self._runs
        chosen = np.zeros(len(self), np.bool_)
        chosen[marks[(mask[rows, starts] | mask[rows, ends - 1]) > 0]] = True
        return chosen

    def paint(self, chosen: Choice) -> Pixels:
        """A mask that is 255 on the chosen marks."""
        canvas = np.zeros(self.shape, np.uint8)
        paint_runs(canvas, self._runs, chosen * np.uint8(255))
        return canvas
