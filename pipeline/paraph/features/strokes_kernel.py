"""The compiled loops of `strokes` and `patches`."""

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Pixels

Reals = NDArray[np.float32]
Indices = NDArray[np.int64]


@kernel
def thin(mask: Pixels, width: int, inked: Indices, removable: NDArray[np.bool_], doomed: Indices) -> int:
    """Peel the flat 0/1 `mask` down to lines, in place. Returns how many of `inked` are left, at its front.

    `removable` (2, 256) judges a pixel by its eight neighbours, from each side in turn. `doomed` is scratch.
    """
    left, side, idle = len(inked), 0, 0
    while idle < 2:
        kept = removed = 0
        for index in range(left):
            at = inked[index]
            above, below = at - width, at + width
            code = mask[above] | mask[above + 1] << 1 | mask[at + 1] << 2 | mask[below + 1] << 3
            code |= mask[below] << 4 | mask[below - 1] << 5 | mask[at - 1] << 6 | mask[above - 1] << 7
            # Writing both lists spares a branch that cannot be predicted.
            doomed[removed] = inked[kept] = at
            removed += removable[side, code]
            kept = index + 1 - removed
        for index in range(removed):
            mask[doomed[index]] = 0
        left, side, idle = kept, 1 - side, 0 if removed else idle + 1
    return left


@kernel
def weigh_neighbours(mask: Pixels, points: Indices, steps: Indices, weights: Reals, sums: Reals) -> None:
    """Add to `sums` (n, 3) the `weights` (m, 3) of those `steps` (m,) from each point that land on ink."""
    for point in range(len(points)):
        for step in range(len(steps)):
            if mask[points[point] + steps[step]]:
                for moment in range(3):
                    sums[point, moment] += weights[step, moment]


@kernel
def spread_out(x: Reals, y: Reals, gaps: Reals, chosen: Indices) -> None:
    """Fill `chosen` with points, each the furthest from those before it. `gaps` starts as infinity."""
    furthest = 0
    for turn in range(len(chosen)):
        chosen[turn] = furthest
        last_x, last_y = x[furthest], y[furthest]
        for point in range(len(x)):
            across, down = x[point] - last_x, y[point] - last_y
            gap = across * across + down * down
            gaps[point] = gap if gap < gaps[point] else gaps[point]
        widest = gaps[0]
        furthest = 0
        for point in range(len(x)):
            if gaps[point] > widest:
                widest, furthest = gaps[point], point


@kernel
def splat(points: Reals, amounts: Reals, planes: Reals) -> None:
    """Share each point's `amounts` (n, c) among the four nearest cells of `planes` (height, width, c)."""
    for point in range(len(points)):
        column, row = int(points[point, 0]), int(points[point, 1])
        right, down = points[point, 0] - column, points[point, 1] - row
        for plane in range(planes.shape[2]):
            amount = amounts[point, plane]
            planes[row, column, plane] += amount * (1 - right) * (1 - down)
            planes[row, column + 1, plane] += amount * right * (1 - down)
            planes[row + 1, column, plane] += amount * (1 - right) * down
            planes[row + 1, column + 1, plane] += amount * right * down
