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
def root(parents: Table, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def measure_components(ink: Pixels, runs: Table, table: Table) -> int:
    """Join touching runs into components, and return how many there are.

    `runs` is (4, n): row, start, end and, written here, the component. `table` is (7, n), written here:
    x0, y0, x1, y1, area, the number of runs along rows and columns, and the darkest value.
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
        table[5, run] = crossings

    count = 0
    for run in range(len(rows)):
        row, start, end, crossings = rows[run], starts[run], ends[run], table[5, run]
        if parents[run] == run:
            component = count
            count += 1
            table[0, component], table[1, component], table[5, component] = start, row, 0
        else:
            component = parents[parents[run]]  # an earlier run, which already holds its component
        parents[run] = component
        table[0, component] = min(table[0, component], start)
        table[2, component] = max(table[2, component], end)
        table[3, component] = row + 1
        table[4, component] += end - start
        table[5, component] += crossings
        if table[6, component] < 255:
            for x in range(start, end):
                table[6, component] = max(table[6, component], ink[row, x])
    return count


@kernel
def paint_runs(canvas: Pixels, runs: Table, chosen: NDArray[np.bool_]) -> None:
    """Fill the runs of the chosen components."""
    for run in range(runs.shape[1]):
        if chosen[runs[3, run]]:
            canvas[runs[0, run], runs[1, run] : runs[2, run]] = 255
