"""A loop that follows strokes pixel by pixel."""

import math

from paraph.compiled import kernel
from paraph.types import Pixels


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
