"""The compiled loops of `patches`."""

import math

import numpy as np

from paraph.compiled import kernel
from paraph.types import Offsets, Reals

DIRECTIONS = 4
#: One for each direction, then for swelling and for thinning.
PLANES = DIRECTIONS + 2
#: What a typical swelling and a typical thinning count, where the stroke itself counts 1.
_SWELLING, _THINNING = 0.5, 0.8


@kernel
def spread_out(x: Reals, y: Reals, gaps: Reals, chosen: Offsets) -> None:
    """Fill `chosen` with points, each the furthest from those before it. `gaps` starts as infinity."""
    # Positive floats sort as their bits do, and only a maximum of integers uses vector registers.
    bits = gaps.view(np.int32)
    furthest = 0
    for turn in range(len(chosen)):
        chosen[turn] = furthest
        last_x, last_y = x[furthest], y[furthest]
        for point in range(len(x)):
            across, down = x[point] - last_x, y[point] - last_y
            gap = across * across + down * down
            gaps[point] = gap if gap < gaps[point] else gaps[point]
        widest, first = np.int32(0), np.int32(len(x))
        for point in range(len(x)):
            widest = max(widest, bits[point])
        for point in range(len(x)):
            first = min(first, np.int32(point if bits[point] == widest else len(x)))
        furthest = int(first)


@kernel
def draw_strokes(pixels: Reals, directions: Reals, clarity: Reals, swell: Reals, planes: Reals) -> None:
    """Share each of `pixels` (2, n) among the four nearest cells of `planes` (height, width, 6)."""
    amounts = np.empty(PLANES, np.float32)
    for point in range(len(swell)):
        # Where strokes have run together, one centre line stands for several.
        bundle = min(max(1 + 0.15 * swell[point], 0.5), 2.5)
        for plane in range(DIRECTIONS):
            turns = directions[point] / math.tau - plane / DIRECTIONS
            nearness = max(1 - DIRECTIONS * abs(turns - np.rint(turns)), 0.0)
            share = clarity[point] * nearness + (1 - clarity[point]) / DIRECTIONS
            amounts[plane] = share * bundle * math.sqrt(bundle)
        amounts[DIRECTIONS] = _SWELLING * min(max(swell[point] - 1 / 3, 0.0), 10.0)
        amounts[DIRECTIONS + 1] = _THINNING * min(max(-swell[point] - 1 / 3, 0.0), 10.0)

        column, row = np.uint32(pixels[0, point]), np.uint32(pixels[1, point])
        right, down = pixels[0, point] - np.float32(column), pixels[1, point] - np.float32(row)
        for plane in range(PLANES):
            lower = amounts[plane] * down
            upper = amounts[plane] - lower
            planes[row, column, plane] += upper - upper * right
            planes[row, column + 1, plane] += upper * right
            planes[row + 1, column, plane] += lower - lower * right
            planes[row + 1, column + 1, plane] += lower * right


@kernel
def sample_grids(planes: Reals, centres: Reals, steps: Reals, cells: Reals) -> None:
    """Fill `cells` (n, grid * grid * 6) with the roots of the planes' shares, at `steps` (grid,) each way.

    Every step from the `centres` (2, n) must lie within `planes` (height, width, 6).
    """
    for point in range(len(cells)):
        cell, at, total = cells[point], np.uint32(0), np.float32(0)
        for y in steps:
            row = np.uint32(centres[1, point] + y)
            down = centres[1, point] + y - np.float32(row)
            for x in steps:
                column = np.uint32(centres[0, point] + x)
                right = centres[0, point] + x - np.float32(column)
                for plane in range(PLANES):
                    upper, lower = planes[row, column, plane], planes[row + 1, column, plane]
                    upper += right * (planes[row, column + 1, plane] - upper)
                    lower += right * (planes[row + 1, column + 1, plane] - lower)
                    cell[at + plane] = upper + down * (lower - upper)
                at = np.uint32(at + PLANES)
        for index in range(len(cell)):
            total += cell[index]
        for index in range(len(cell)):
            cell[index] = np.sqrt(abs(cell[index]) / total)
