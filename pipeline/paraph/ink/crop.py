"""Clean a signature that has its image to itself."""

import cv2
import numpy as np

from paraph.ink import levels
from paraph.ink.lettering import glyph_rows
from paraph.ink.marks import Marks
from paraph.types import Pixels

#: A mark smaller than this many square stroke widths is dust, unless it lies by a stroke.
_DOT = 0.6
#: A mark far from the others is a stray, unless it has this share of the ink.
_STRAY = 0.02
#: How far is far, as a share of the signature's size.
_REACH = 0.2
#: Aligned glyphs that no hand writes by chance.
_CAPTION = 7


def without_dust(ink: Pixels) -> Pixels:
    """Ink strength without specks, stains and strays."""
    marks = Marks(ink)
    solid = marks.darkest >= levels.SOLID
    if not solid.any():
        return np.zeros_like(ink)
    large = solid & (marks.area >= min(_STRAY * marks.area[solid].sum(), marks.area[solid].max()))
    pen = marks.stroke(large)
    x0, y0, x1, y1 = marks.box(large)
    apart = np.maximum.reduce([x0 - marks.x1, marks.x0 - x1, y0 - marks.y1, marks.y0 - y1])
    kept = large | (solid & (marks.area >= _DOT * pen * pen) & (apart <= _REACH * max(x1 - x0, y1 - y0)))
    if kept.all():
        return ink
    # Where the pen ran dry, a stroke goes on as faint crumbs.
    near = marks.touching(levels.grown(marks.paint(kept), min(round(1.5 * pen), 15)))
    return ink & marks.paint(kept | (near & (marks.area >= 3)))


def is_on_a_form(marks: Marks) -> bool:
    """Whether a crop shows a caption, or a rule that runs from edge to edge."""
    if np.any((marks.x0 <= 1) & (marks.x1 >= marks.shape[1] - 1)):
        ink = cv2.dilate(marks.paint(marks.area > 0), levels.block(1, 5))
        if ink.all(axis=1).any():
            return True
    return len(marks) > _CAPTION and any(len(line.glyphs) >= _CAPTION for line in glyph_rows(marks, []))


def count_specimens(marks: Marks) -> int:
    """How many signatures stand one above another. Two lines that stand close are one signature."""
    if len(marks) < 2:
        return len(marks)
    order = np.argsort(marks.y0)
    tops, feet = marks.y0[order], np.maximum.accumulate(marks.y1[order])
    firsts = np.flatnonzero(np.r_[True, tops[1:] > feet[:-1]])
    heights = np.maximum.reduceat(feet, firsts) - tops[firsts]
    ink = np.add.reduceat(marks.length[order], firsts)
    rows = np.flatnonzero((ink >= 0.4 * ink.max()) & (heights >= 0.4 * heights.max()))
    if len(rows) == 2:
        first, second = rows
        gap = tops[firsts[second]] - tops[firsts[first]] - heights[first]
        return 1 + int(gap > 0.5 * heights[rows].mean())
    return len(rows)
