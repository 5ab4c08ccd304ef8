"""What a page is, and how it lies."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from paraph.ink import levels
from paraph.ink.lettering import neighbours
from paraph.ink.marks import Marks
from paraph.types import Box, Floats, Pixels

#: Cheques are 6 to 8.5 inches wide. These are their widths at 200 dpi.
_NARROWEST, _WIDEST = 1200, 1700
_USUAL = 1500
_STEEPEST = math.tan(math.radians(8))


def skew_of(ink: Pixels) -> float:
    """The slope at which the lower edges of the ink line up best: that of the rules and baselines."""
    columns = np.ascontiguousarray(ink[:, :: (step := max(1, ink.shape[1] // 230))]) > 0
    y, x = np.divmod(np.flatnonzero(columns[:-1] > columns[1:]), columns.shape[1])
    if len(y) < 20:
        return 0.0
    keep = slice(None, None, 1 + len(y) // 6000)
    y, x = (y[keep] + ink.shape[1]).astype(np.float32), (x[keep] * step).astype(np.float32)

    def sharpness(slope: float, rows: float) -> int:
        counts = np.bincount(((y - slope * x) / rows + 0.5).astype(np.intp))
        return int(counts @ counts)

    best = 0.0
    for spacing, tries, rows in (
        (_STEEPEST / 10, 10, 4 * step / 6),
        (_STEEPEST / 50, 4, step / 4),
        (_STEEPEST / 250, 3, 1),
    ):
        slopes = sorted((best + spacing * at for at in range(-tries, tries + 1)), key=abs)
        best = max(slopes, key=lambda slope: sharpness(slope, max(1, rows)))
    return best


def lettering_of(marks: Marks, slope: float, width: int, height: int) -> tuple[int, int]:
    """How many printed glyphs a page has, and how many more signs there are of upright than of upside down."""
    unit = width / 1400
    shift = slope * ((marks.x0 + marks.x1) / 2 - width / 2)
    tops, feet = marks.y0 - shift, marks.y1 - shift
    votes, printed = [], 0
    for edge, depth in ((feet, feet / height), (tops, 1 - tops / height)):
        left, right = neighbours(marks, edge, unit)
        tall = marks.height[left]
        even = np.abs(tall - marks.height[right]) <= 1
        printed = max(printed, len(np.unique(left[even])))
        # The code line: digits of one height, set wide, along the bottom.
        code = even & (depth[left] > 0.8) & (tall >= 14 * unit) & (marks.width[left] <= 0.9 * tall)
        code &= marks.x1[right] - marks.x1[left] >= 0.65 * tall
        votes.append(2 * len(np.unique(left[code])) + len(np.unique(left[~even])))
    return printed, votes[0] - votes[1]
