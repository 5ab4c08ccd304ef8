"""Marks: the connected pieces of ink in an image, measured."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.ink.levels import grown
from paraph.ink.marks_kernel import Table, join_pairs, list_runs, list_stretches, measure_marks, paint_runs
from paraph.types import Box, Pixels

#: One truth value a mark.
Choice = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]

_MOST_STRETCHES = 80


def runs_of(ink: Pixels) -> Table:
    """(4, n): the row, start and end of each horizontal run of non-zero pixels in reading order, and a spare."""
    flat = np.require(ink, requirements="CW").ravel()
    words = flat[: len(flat) // 8 * 8].view(np.uint64)
    runs = np.empty((4, len(flat) // 40), np.int32)
    while (count := list_runs(flat, words, ink.shape[1], runs)) > runs.shape[1]:
        runs = np.empty((4, count), np.int32)
    return runs[:, :count].copy()


def transposed(image: Pixels) -> Pixels:
    return np.asarray(cv2.transpose(image), np.uint8)


def level_stretches(rows: Table, columns: Table, gap: int, shortest: int) -> list[list[int]]:
    """The row, start and end of the stretches where points keep to a row or the next, longest first.

    The points are in the order of their columns. A stretch ends at a space wider than `gap`.
    """
    opened = np.full((2, rows.max(initial=0) + 1), -1, np.int32)
    found = np.empty((3, 2 * len(rows)), np.int32)
    found = found[:, : list_stretches(rows, columns, gap, shortest, opened, found)]
    found = found[:, found[2] - found[1] >= shortest]
    return list(found[:, np.argsort(found[1] - found[2], kind="stable")[:_MOST_STRETCHES]].T.tolist())


def groups_of(count: int, ones: Indices, others: Indices) -> Table:
    """For each of `count` things, the first thing that the pairs (`ones`, `others`) connect it with."""
    parents = np.arange(count, dtype=np.int32)
    join_pairs(parents, ones.astype(np.int32), others.astype(np.int32))
    return parents


class Marks:
    """The marks of non-zero pixels. Each attribute has one entry a mark, in pixels."""

    def __init__(self, ink: Pixels) -> None:
        self.shape = ink.shape
        ink = np.require(ink, requirements="CW")
        self._runs = runs_of(ink)
        table = np.zeros((7, self._runs.shape[1]), np.int32)
        count = measure_marks(ink, self._runs, table)
        self.x0, self.y0, self.x1, self.y1, self.area, crossings, self.darkest = table[:, :count]
        self.width, self.height = self.x1 - self.x0, self.y1 - self.y0
        #: Half the outline, by Crofton's formula: the path of a pen that drew the mark.
        self.length = crossings * (np.pi / 4)
        #: The width of the mark's strokes, and the share of its box that they cover.
        self.strokes, self.fill = self.area / self.length, self.area / (self.width * self.height)

    def __len__(self) -> int:
        return len(self.area)

    def stroke(self, chosen: Choice | Indices) -> float:
        """The mean stroke width of some marks."""
        return float(self.area[chosen].sum() / max(1, self.length[chosen].sum()))

    def box(self, chosen: Choice | Indices) -> Box:
        """The box around some marks; there must be at least one."""
        edges = self.x0[chosen].min(), self.y0[chosen].min(), self.x1[chosen].max(), self.y1[chosen].max()
        return Box(*map(int, edges))

    def centred_in(self, box: Box) -> Choice:
        x, y = (self.x0 + self.x1) // 2, (self.y0 + self.y1) // 2
        return np.asarray((x >= box.x0) & (x < box.x1) & (y >= box.y0) & (y < box.y1))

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


def without_stumps(before: Pixels, after: Pixels, length: float) -> Pixels:
    """The mask `after`, without the marks shorter than `length` that cutting it from `before` has left."""
    marks = Marks(after)
    return marks.paint(~(marks.touching(grown(before & ~after, 1)) & (marks.length < length)))
