"""Clean a signature that has its image to itself."""

import cv2
import numpy as np

from paraph.finding import levels
from paraph.finding.lettering import SHORTEST_GLYPH, glyph_rows
from paraph.finding.marks import Indices, Marks
from paraph.types import Pixels

#: A mark smaller than this many square stroke widths is dust, unless it lies by a stroke.
_DOT = 0.6
#: A mark far from the others is a stray, unless it has this share of the ink.
_STRAY = 0.02
#: How far is far, as a share of the signature's size.
_REACH = 0.2
#: Aligned glyphs that no hand writes by chance.
_CAPTION = 7
#: Most of a signature's box is paper, which even in shadow is this light against its lightest part.
_PAPER = 0.72
#: A signature has a mark of at least this share of its size.
_SCATTERED = 0.07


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
    cleaned = marks.paint(kept)
    if (crumbs := ~kept & (marks.area >= 3)).any():  # where the pen ran dry, a stroke goes on as these
        cleaned |= marks.paint(crumbs & marks.touching(levels.grown(cleaned, min(round(1.5 * pen), 15))))
    return ink & cleaned


def is_on_a_form(marks: Marks) -> bool:
    """Whether a crop shows a caption, or a rule that runs from edge to edge."""
    if np.any((marks.x0 <= 1) & (marks.x1 >= marks.shape[1] - 1)):
        ink = cv2.dilate(marks.paint(marks.area > 0), levels.block(1, 5))
        if ink.all(axis=1).any():
            return True
    if np.count_nonzero(marks.height >= SHORTEST_GLYPH) < _CAPTION:
        return False
    return any(
        len(line.glyphs) >= _CAPTION and line.box.y1 - line.box.y0 >= 9 for line in glyph_rows(marks, [])
    )


def why_not_one_signature(grey: Pixels, marks: Marks) -> str:
    """Why an image without print is no crop, or "" if it is one. `marks` may be of `grey` reduced."""
    if not len(marks):
        return ""
    solid = marks.area >= 0.1 * _STRAY * marks.area.sum()
    x0, y0, x1, y1 = marks.box(solid | (marks.area == marks.area.max()))
    zoom = max(grey.shape) / max(marks.shape)
    usual, lightest = levels.quantiles(
        grey[int(y0 * zoom) : round(y1 * zoom), int(x0 * zoom) : round(x1 * zoom)], 0.6, 0.995
    )
    if lightest / 8 < usual < _PAPER * lightest:
        return "it shows a picture, not writing on paper"
    if np.maximum(marks.width, marks.height).max() < _SCATTERED * max(x1 - x0, y1 - y0):
        return "it has only small, scattered marks"
    rows = _count_rows(marks, solid.nonzero()[0]) if solid.any() else 1
    return f"it has {rows} rows of writing" if rows > 1 else ""


def _count_rows(marks: Marks, index: Indices) -> int:
    """How many specimens stand one above another. Two lines that stand close are one signature."""
    index = index[np.argsort(marks.y0[index])]
    tops, feet = marks.y0[index], np.maximum.accumulate(marks.y1[index])
    if not (spaces := tops[1:] - feet[:-1] > 0.15 * marks.height.max()).any():
        return 1
    firsts = np.flatnonzero(np.r_[True, spaces])
    tops, feet, ink = (
        tops[firsts],
        np.maximum.reduceat(feet, firsts),
        np.add.reduceat(marks.length[index], firsts),
    )
    heights = feet - tops
    rows = np.flatnonzero((ink >= 0.4 * ink.max()) & (heights >= 0.4 * heights.max()))
    if len(rows) == 2 and tops[rows[1]] - feet[rows[0]] < 0.7 * heights[rows].mean():
        return 1
    return max(1, len(rows))
