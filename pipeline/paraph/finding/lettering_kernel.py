"""Loops over glyph-like marks. `edges` is (4, marks): their x0, y0, x1 and y1."""

import math

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.finding.marks_kernel import Table
from paraph.types import Floats

#: How far, in pixels, the feet of neighbouring glyphs may differ.
_ALIGNED = 1.3
#: Glyphs are sorted into strips of this height, so that each meets only a few others.
_STRIP, _STRIPS = 5, 1024
#: How far a line reaches for more marks, in heights of its glyphs: for any that fit, and for exact twins.
_SPACE, _TWIN_SPACE = 0.8, 5


@kernel
def pair_glyphs(edges: Table, feet: Floats, glyphs: NDArray[np.intp], pairs: NDArray[np.intp]) -> int:
    """Write to `pairs` (2, 4 * glyphs) those of `glyphs` that stand side by side, and count them.

    `glyphs` come from left to right. Each meets the two before it in its strip.
    """
    count = 0
    # Two staggered sets of strips, so that aligned glyphs share a strip in at least one.
    for stagger in (0.0, _STRIP / 2):
        latest = np.full((_STRIPS, 2), -1)
        for right in glyphs:
            before = latest[math.floor((feet[right] + stagger) / _STRIP) % _STRIPS]
            for left in before:
                heights = edges[3, left] - edges[1, left], edges[3, right] - edges[1, right]
                taller, gap = max(heights), edges[0, right] - edges[2, left]
                is_level = left >= 0 and abs(feet[left] - feet[right]) <= _ALIGNED
                if is_level and taller <= 1.7 * min(heights) and -0.2 * taller <= gap <= 1.8 * taller:
                    pairs[0, count], pairs[1, count] = left, right
                    count += 1
            before[0], before[1] = right, before[0]
    return count


@kernel
def extend_line(
    edges: Table,
    is_like: NDArray[np.bool_],
    box: tuple[int, int, int, int],
    rise: float,
    seeks_twins: bool,
    glyphs: NDArray[np.bool_],
) -> tuple[int, int]:
    """Mark the `glyphs` of the line that shows in `box`, and return its first and last column.

    They start at most `rise` above the box. `is_like` tells which marks have strokes as fine as the line's.
    """
    x0, top, x1, foot = box
    height = foot - top
    while True:
        span = x0, x1
        for mark in range(len(glyphs)):
            left, head, right, base = edges[0, mark], edges[1, mark], edges[2, mark], edges[3, mark]
            if not (top - rise <= head < foot and top < base <= foot + height / 2 + 1):
                continue
            is_standing = abs(base - foot) <= 1
            is_twin = seeks_twins and is_like[mark] and is_standing and abs(head - top) <= 1
            # Beyond the ends lie descenders, and glyphs that ran together or fell apart.
            fits_outside = is_standing or (is_like[mark] and (right - left <= 2 * height or height < 15))
            reach = (_TWIN_SPACE if is_twin else _SPACE) * height
            if fits_outside and right >= x0 - reach and left <= x1 + reach:
                glyphs[mark], x0, x1 = True, min(x0, left), max(x1, right)
            elif (is_like[mark] or base <= foot + 2) and left >= x0 - 2 and right <= x1 + 2:
                glyphs[mark] = True
        if span == (x0, x1):
            return span
