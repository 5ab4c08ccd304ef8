"""Loops that follow a rule or a stroke pixel by pixel."""

import math

from paraph.compiled import kernel
from paraph.ink.marks_kernel import Table
from paraph.types import Pixels


@kernel
def follow_rule(ink: Pixels, spans: Table, start: int, row: float, thickness: float, widest_gap: int) -> int:
    """Walk both ways along a level rule from column `start`, and return its longest untouched piece.

    `spans` is (2, width) and gets the top and bottom of the ink on the rule in each column that has some.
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
def keep_passing_strokes(ink: Pixels, zone: Pixels, kept: Pixels, height: int, shortest: float) -> None:
    """Mark in `kept` the ink of `zone` that lies on a straight stroke that no glyph there could hold.

    Such a stroke is much longer than the glyphs' `height`, or it leaves the zone and is at least `shortest`.
    """
    rows, columns = ink.shape
    for turn in range(24):
        down, across = math.sin(turn * math.pi / 24), math.cos(turn * math.pi / 24)
        for y in range(rows):
            for x in range(columns):
                if not (ink[y, x] and zone[y, x]) or kept[y, x]:
                    continue
                length, outside = 1, 0
                for way in (-1, 1):
                    for far in range(1, 2 * height):
                        row, column = int(y + 0.5 + way * far * down), int(x + 0.5 + way * far * across)
                        if not (0 <= row < rows and 0 <= column < columns and ink[row, column]):
                            break
                        length += 1
                        outside += zone[row, column] == 0
                if length >= 1.5 * height or (outside >= 0.4 * shortest and length >= shortest):
                    kept[y, x] = 255
