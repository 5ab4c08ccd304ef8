"""Marks: the connected pieces of ink in an image, measured."""

from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.finding.levels import grown
from paraph.finding.marks_kernel import (
    Table,
    enclose,
    join_pairs,
    list_runs,
    list_stretches,
    measure_marks,
    paint_runs,
)
from paraph.types import Box, Floats, Pixels

#: One truth value a mark.
Choice = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]

_MOST_STRETCHES = 80


def runs_of(ink: Pixels) -> Table:
    """(4, n): the row, start and end of each run of non-zero pixels in reading order, and a spare."""
    height, width = ink.shape
    bits = np.zeros((height, width // 64 * 8 + 8), np.uint8)
    bits[:, : (width + 7) // 8] = np.packbits(ink, axis=1, bitorder="little")
    runs = np.empty((4, ink.size // 20), np.int32)
    while (count := list_runs(bits.view(np.int64), runs)) > runs.shape[1]:
        runs = np.empty((4, count), np.int32)
    return runs[:, :count].copy()


def transposed(image: Pixels) -> Pixels:
    return np.asarray(cv2.transpose(image), np.uint8)


def hull_of(ink: Pixels) -> Table:
    """(n, 2): the corners (x, y) of the convex hull of the non-zero pixels. There must be some."""
    rows, starts, ends, _ = runs_of(ink)
    # Only the first and last run of a row can have a corner.
    lasts = np.append((rows[:-1] != rows[1:]).nonzero()[0], -1)
    firsts = lasts + 1
    points = np.array([starts[firsts], rows[firsts], ends[lasts] - 1, rows[lasts]]).T.reshape(-1, 2)
    return np.asarray(cv2.convexHull(points), np.int32).reshape(-1, 2)


def level_stretches(rows: Table, columns: Table, gap: int, shortest: int) -> list[tuple[int, int, int]]:
    """The row, start and end of the stretches where points keep to a row or the next, longest first.

    The points are in the order of their columns. A stretch ends at a space wider than `gap`.
    """
    opened = np.full((2, rows.max(initial=0) + 1), -1, np.int32)
    found = np.empty((3, 2 * len(rows)), np.int32)
    count = list_stretches(rows, columns, gap, shortest, opened, found)
    lengths = found[2, :count] - found[1, :count]
    long = (lengths >= shortest).nonzero()[0]
    longest = long[(-lengths[long]).argsort(kind="stable")[:_MOST_STRETCHES]]
    stretches: dict[tuple[int, int, int], None] = {}
    for row, start, end in zip(*found.take(longest, axis=1).tolist(), strict=True):
        if (row - 1, start, end) not in stretches and (row + 1, start, end) not in stretches:
            stretches[row, start, end] = None
    return list(stretches)


def is_covered(boxes: list[Box], x: int, row: int) -> bool:
    """Whether a stretch through this point belongs to a line that has been found."""
    for x0, y0, x1, y1 in boxes:  # noqa: SIM110 - a generator would take thrice as long
        if y0 - 2 <= row <= y1 + 1 and x0 <= x < x1:
            return True
    return False


def groups_of(count: int, ones: Indices, others: Indices) -> Table:
    """For each of `count` things, the first thing that the pairs (`ones`, `others`) connect it with."""
    parents = np.arange(count, dtype=np.int32)
    join_pairs(parents, np.array([ones, others], np.intp))
    return parents


class Shapes:
    """Pieces of ink. Each attribute has one entry a piece, in pixels."""

    def __init__(self, edges: Table, area: Table, length: Floats) -> None:
        self.x0, self.y0, self.x1, self.y1 = self.edges = np.ascontiguousarray(edges)
        self.width, self.height = edges[2:] - edges[:2]
        #: `length` is the path of a pen that drew the piece.
        self.area, self.length = area, length
        #: The width of its strokes, and the share of its box that they cover.
        self.strokes, self.fill = area / length, area / (self.width * self.height)

    def __len__(self) -> int:
        return len(self.area)

    def stroke(self, chosen: Choice | Indices) -> float:
        """The mean stroke width of some pieces."""
        return float(self.area[chosen].sum() / max(1, self.length[chosen].sum()))

    def box(self, chosen: Choice | Indices) -> Box:
        """The box around some pieces; there must be at least one."""
        return Box(*enclose(self.edges, np.arange(len(self.area))[chosen]))

    @cached_property
    def _centres(self) -> Table:
        return (self.edges[:2] + self.edges[2:]) // 2

    def centred_in(self, box: Box) -> Choice:
        x, y = self._centres
        return np.asarray((x >= box.x0) & (x < box.x1) & (y >= box.y0) & (y < box.y1))

    def merged(self, index: Indices, firsts: Indices) -> "Shapes":
        """One piece for each slice of `index`. The slices start at `firsts`."""
        edges = self.edges.take(index, axis=1)
        starts, ends = np.minimum.reduceat(edges[:2], firsts, 1), np.maximum.reduceat(edges[2:], firsts, 1)
        area, length = np.add.reduceat(self.area[index], firsts), np.add.reduceat(self.length[index], firsts)
        return Shapes(np.concatenate([starts, ends]), area, length)


class Marks(Shapes):
    """The connected pieces of an image's non-zero pixels."""

    def __init__(self, ink: Pixels) -> None:
        self.shape = ink.shape
        ink = np.ascontiguousarray(ink)
        self._runs = runs_of(ink)
        table = np.zeros((7, self._runs.shape[1]), np.int32)
        table = table[:, : measure_marks(ink, self._runs, table)]
        # By Crofton's formula, the number of runs along rows and columns gives half the outline.
        super().__init__(table[:4], table[4], table[5] * (np.pi / 4))
        self.darkest = table[6]

    def touching(self, mask: Pixels) -> Choice:
        """The marks with a run that starts or ends on a non-zero pixel of `mask`."""
        rows, starts, ends, marks = self._runs
        chosen = np.zeros(len(self), np.bool_)
        chosen[marks[(mask[rows, starts] | mask[rows, ends - 1]) > 0]] = True
        return chosen

    def paint(self, chosen: Choice) -> Pixels:
        """A mask that is 255 on the chosen marks."""
        canvas = np.zeros(self.shape, np.uint8)
        paint_runs(canvas, self._runs, chosen)
        return canvas


def without_stumps(before: Pixels, after: Pixels, length: float) -> Pixels:
    """The mask `after`, without the marks shorter than `length` that cutting it from `before` has left."""
    marks = Marks(after)
    return marks.paint(~(marks.touching(grown(before & ~after, 1)) & (marks.length < length)))
