"""Loops along a level rule. `spans` is (2, width): the top and bottom of its ink in each column, or 0."""

import math

from paraph.compiled import kernel
from paraph.finding.marks_kernel import Table
from paraph.types import Floats, Pixels

#: In pixels: how far beyond its tolerance a column may lie and still count towards the line.
LEEWAY = 0.5


@kernel
def median_crossing(rows: Table, heights: Table, row: int, tally: Table) -> int:
    """The crossing of median height among those in `row` or the next. `tally` is a zero for each height."""
    count = 0
    for at in range(len(rows)):
        if 0 <= rows[at] - row <= 1:
            tally[heights[at]] += 1
            count += 1
    rank, height = count // 2, 0
    while rank >= tally[height]:
        rank -= tally[height]
        height += 1
    at = -1
    while rank >= 0:
        at += 1
        rank -= 0 <= rows[at] - row <= 1 and heights[at] == height
    return at


@kernel
def follow_rule(ink: Pixels, spans: Table, start: int, row: float, thickness: float, widest_gap: int) -> int:
    """Walk both ways along a level rule from column `start`, and return its longest untouched piece.

    The ink on the way is written to `spans`.
    """
    height, width = ink.shape
    longest = 0
    for step in range(-1, 2, 2):
        x, middle, gap, clear = start, row, 0, 0
        while 0 <= x < width and gap <= widest_gap:
            gap += 1
            for attempt in range(3):
                top = int(middle + 0.9 * ((attempt + 1) % 3 - 1))
                if 0 <= top < height and ink[top, x]:
                    bottom = top
                    while top > 0 and ink[top - 1, x]:
                        top -= 1
                    while bottom < height and ink[bottom, x]:
                        bottom += 1
                    spans[0, x], spans[1, x], gap = top, bottom, 0
                    drift = (top + bottom) / 2 - middle
                    is_clear = abs(drift) + (bottom - top - thickness) / 2 <= 1.5
                    clear = clear + 1 if is_clear else 0
                    longest = max(longest, clear)
                    middle += is_clear * drift / 32  # paper is never quite flat
                    break
            x += step
    return longest


@kernel
def fit_line(spans: Table, astray: Floats, thickness: float, thickest: float) -> tuple[int, float, float]:
    """Fit a line to the columns that are neither `astray` nor over `thickest`, and measure `astray` anew.

    Returns the number of those columns, the line's row at column 0, and its slope.
    """
    count, sum_x, sum_y, sum_xx, sum_xy = 0, 0.0, 0.0, 0.0, 0.0
    for x in range(len(astray)):
        if astray[x] <= LEEWAY and 0 < spans[1, x] - spans[0, x] <= thickest:
            y = (spans[0, x] + spans[1, x]) / 2
            count, sum_x, sum_y, sum_xx, sum_xy = (
                count + 1,
                sum_x + x,
                sum_y + y,
                sum_xx + x * x,
                sum_xy + x * y,
            )
    centre = sum_x / count
    slope = (sum_xy - centre * sum_y) / (sum_xx - centre * sum_x + 1e5)  # a short piece is taken as level
    row = sum_y / count - slope * centre
    for x in range(len(astray)):
        # Dots, dashes and microprint do not fill the line's thickness.
        tolerance = max(1.1, 0.6 + (thickness - spans[1, x] + spans[0, x]) / 2)
        astray[x] = abs((spans[0, x] + spans[1, x]) / 2 - row - slope * x) - tolerance
    return count, row, slope


@kernel
def bare_extent(spans: Table, astray: Floats, thickest: float, shortest: int) -> tuple[int, int, int]:
    """The start and end of the untouched pieces of at least `shortest` inked columns, and the longest one."""
    first, last, longest, start, length = len(astray), 0, 0, 0, 0
    for x in range(len(astray)):
        if spans[1, x]:
            length = length + 1 if astray[x] <= LEEWAY and spans[1, x] - spans[0, x] <= thickest else 0
            if length == 1:
                start = x
            if length >= shortest:
                first, last, longest = min(first, start), x + 1, max(longest, length)
    return first, last, longest


@kernel
def tally_line(spans: Table, astray: Floats, start: int, end: int, thickest: float) -> tuple[int, int, int]:
    """How many of these columns are at most `thickest`, how many of those are on the line, and their ink."""
    thin = on_line = ink = 0
    for x in range(start, end):
        height = spans[1, x] - spans[0, x]
        if 0 < height <= thickest:
            thin += 1
            if astray[x] <= 0:
                on_line, ink = on_line + 1, ink + height
    return thin, on_line, ink


@kernel
def erase_rule(ink: Pixels, spans: Table, start: int, middles: Floats, reach: float, upright: bool) -> None:
    """Erase the rule whose `middles` begin at column `start`, but not what goes over `reach` from them."""
    for x in range(start, start + len(middles)):
        top, middle, bottom = spans[0, x], middles[x - start], spans[1, x]
        rises, falls = top < middle - reach, bottom > middle + reach
        if bottom and not (rises and falls):
            # A stroke that rests on the line, or hangs from it, is taken to reach its middle.
            first = max(top, math.ceil(middle - 0.2)) if rises else top
            last = min(bottom, math.ceil(middle - 0.8)) if falls else bottom
            for y in range(first, last):
                ink[(x, y) if upright else (y, x)] = 0
