"""Loops over runs of ink. A page is mostly paper, so its runs are far fewer than its pixels."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Pixels

Table = NDArray[np.int32]


@kernel
def list_runs(bits: NDArray[np.int64], runs: Table) -> int:
    """Write the row, start and end of each run of ink to `runs`, as far as it has room, and count them.

    `bits` has 64 pixels a word, from the lowest bit on. Each of its rows ends in paper.
    """
    ends = 0
    for row in range(len(bits)):
        carry = 0
        for at in range(bits.shape[1]):
            word = bits[row, at]
            changes = word ^ (word << 1 | carry)
            carry = word >> 63 & 1
            while changes:
                run = ends >> 1
                if run < runs.shape[1]:
                    bit: int = trailing_zeros(changes)  # type: ignore[call-arg]
                    runs[0, run], runs[1 + (ends & 1), run] = row, 64 * at + bit
                ends += 1
                changes &= changes - 1
    return ends >> 1


@kernel
def list_stretches(rows: Table, columns: Table, gap: int, shortest: int, opened: Table, found: Table) -> int:
    """Write to `found` the row, start and end of each level stretch of points, and count them.

    The points come by column, and each also counts for the row above. `opened` is (2, height) of -1.
    """
    count = 0
    for point in range(len(rows)):
        x = columns[point]
        for y in range(max(0, rows[point] - 1), rows[point] + 1):
            start, entry = opened[0, y], opened[1, y]
            if start < 0 or x - found[2, entry] > gap:
                if start < 0 or found[2, entry] - start >= shortest:
                    entry = count
                    count += 1
                opened[0, y], opened[1, y], found[0, entry], found[1, entry] = x, entry, y, x
            found[2, entry] = x + 1
    return count


@kernel
def root(parents: Table, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def measure_marks(ink: Pixels, runs: Table, marks: Table) -> int:
    """Join touching runs into marks, and return how many there are.

    `runs` is (4, n): row, start, end and, written here, the mark. `marks` is (7, n), written here: x0, y0,
    x1, y1, area, the number of runs along rows and columns, and the darkest value.
    """
    rows, starts, ends, parents = runs[0], runs[1], runs[2], runs[3]
    above = 0
    for run in range(len(rows)):
        parents[run] = run
        row, start, end = rows[run], starts[run], ends[run]
        while rows[above] < row - 1 or (rows[above] < row and ends[above] < start):
            above += 1
        crossings = 1 + end - start
        other = above
        while rows[other] < row and starts[other] <= end:
            crossings -= min(end, ends[other]) - max(start, starts[other])
            one, two = root(parents, other), root(parents, run)
            parents[max(one, two)] = min(one, two)
            other += 1
        marks[5, run] = crossings

    count = 0
    for run in range(len(rows)):
        row, start, end, crossings = rows[run], starts[run], ends[run], marks[5, run]
        if parents[run] == run:
            mark = count
            count += 1
            marks[0, mark], marks[1, mark], marks[5, mark] = start, row, 0
        else:
            mark = parents[parents[run]]  # an earlier run, which already holds its mark
        parents[run] = mark
        marks[0, mark] = min(marks[0, mark], start)
        marks[2, mark] = max(marks[2, mark], end)
        marks[3, mark] = row + 1
        marks[4, mark] += end - start
        marks[5, mark] += crossings
        if marks[6, mark] < 255:
            for x in range(start, end):
                marks[6, mark] = max(marks[6, mark], ink[row, x])
    return count


@kernel
def paint_runs(canvas: Pixels, runs: Table, chosen: NDArray[np.bool_]) -> None:
    """Fill the runs of the chosen marks."""
    for run in range(runs.shape[1]):
        if chosen[runs[3, run]]:
            canvas[runs[0, run], runs[1, run] : runs[2, run]] = 255


@kernel
def enclose(edges: Table, chosen: NDArray[np.intp]) -> tuple[int, int, int, int]:
    """The box around the `chosen` columns of `edges` (4, n)."""
    x0 = y0 = np.iinfo(np.int32).max
    x1 = y1 = 0
    for piece in chosen:
        x0, y0 = min(x0, edges[0, piece]), min(y0, edges[1, piece])
        x1, y1 = max(x1, edges[2, piece]), max(y1, edges[3, piece])
    return x0, y0, x1, y1


@kernel
def join_pairs(parents: Table, pairs: NDArray[np.intp]) -> None:
    """Give all nodes that the `pairs` (2, n) connect the lowest node among them as their parent."""
    for pair in range(pairs.shape[1]):
        one, two = root(parents, pairs[0, pair]), root(parents, pairs[1, pair])
        parents[max(one, two)] = min(one, two)
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]
