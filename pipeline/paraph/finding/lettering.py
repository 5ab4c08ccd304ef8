"""Printed text: small marks that stand side by side on one straight baseline."""

from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from paraph.finding.lettering_kernel import pair_glyphs
from paraph.finding.marks import Indices, Marks, groups_of, is_covered, level_stretches, runs_of, transposed
from paraph.types import Box, Floats, Pixels

#: Glyph heights, in pixels at 200 dpi: from 3 to 30 point type.
SHORTEST_GLYPH, _TALLEST = 6, 60
#: At any resolution, a glyph is this many pixels tall.
COARSEST_GLYPH = 4
#: From this height on, glyphs are the size of handwriting.
_TALL = 20
#: The least length of a band of print, and its greatest height.
_SHORTEST_BAND, _TALLEST_BAND = 40, 28
#: A band this many times as long as high may end less sharply, as where a signature lies over it.
_STEADY = 7


class Line(NamedTuple):
    """A line of print on level paper."""

    #: From the tops of the capitals to the baseline.
    box: Box
    glyphs: Indices
    stroke: float


def neighbours(marks: Marks, edge: Floats, unit: float = 1) -> tuple[Indices, Indices]:
    """Pairs (left, right) of glyph-like marks that stand side by side, with `edge` (one y a mark) aligned.

    `unit` is the image's resolution over 200 dpi. A pair may come twice.
    """
    height = marks.height
    sized = (height >= max(COARSEST_GLYPH, SHORTEST_GLYPH * unit)) & (height <= _TALLEST * unit)
    glyphs = (sized & (marks.width <= 6 * height)).nonzero()[0]
    glyphs = glyphs[marks.x0[glyphs].argsort(kind="stable")]
    pairs = np.empty((2, 4 * len(glyphs)), np.intp)
    left, right = pairs[:, : pair_glyphs(marks.edges, edge, glyphs, pairs)]
    return left, right


def glyph_rows(marks: Marks, rules: list[Box]) -> list[Line]:
    """Lines of separate glyphs, among the marks of a level image at about 200 dpi."""
    left, right = neighbours(marks, marks.y1.astype(float))
    group = groups_of(len(marks), left, right)
    lines = []
    for first in (np.bincount(group) >= 3).nonzero()[0]:
        glyphs = (group == first).nonzero()[0]
        tops, feet = marks.y0[glyphs], marks.y1[glyphs]
        # Type repeats its heights exactly, and a hand does not.
        twins = (np.maximum(abs(tops[:, None] - tops), abs(feet[:, None] - feet)) <= 1).sum(axis=1).tolist()
        if max(twins) < 3 or len(glyphs) - twins.count(1) < 0.7 * len(glyphs):
            continue
        x0, _, x1, _ = marks.box(glyphs)
        ranked = sorted(tops.tolist())  # the tallest mark may be a glyph with a stroke attached
        top = (
            ranked[0]
            if ranked[0] >= ranked[len(ranked) // 2] - 0.45 * int((feet - tops).min())
            else ranked[1]
        )
        box = Box(x0, top, x1, sorted(feet.tolist())[len(feet) // 2])
        height = box.y1 - box.y0
        is_wavy = height >= _TALL and len(glyphs) < 10 and feet.std() > 0.7
        is_chance = height >= 1.7 * _TALL and max(twins) < 4
        if not (is_wavy or is_chance or _is_written_on_a_rule(box, rules, _TALL + 2)):
            lines.append(Line(box, glyphs, marks.stroke(glyphs)))
    return lines


def squared_bands(mask: Pixels, rules: list[Box]) -> list[Line]:
    """Lines whose glyphs ran together, fell apart or were struck through, but still end sharply both ways."""
    columns, _, feet, _ = runs_of(transposed(mask))
    lines: list[Line] = []
    for row, x0, x1 in level_stretches(feet, columns, 14, _SHORTEST_BAND):
        is_known = is_covered([line.box for line in lines], (x0 + x1) // 2, row)
        if _TALLEST_BAND <= row < len(mask) - 5 and not is_known:
            line = _band(mask, Box(x0, row - _TALLEST_BAND, x1, row + 5))
            if line and not _is_written_on_a_rule(line.box, rules, 10):
                lines.append(line)
    return lines


def _band(mask: Pixels, around: Box) -> Line | None:
    """The line of print whose baseline is about five rows from the bottom of `around`, if there is one."""
    x0, y0, x1, y1 = around
    ink = mask[y0:y1, x0:x1]
    profile = cv2.reduce(ink, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() / (255 * (x1 - x0))
    share, fall = profile.tolist(), profile[:-2] - profile[2:]
    foot = _TALLEST_BAND - 2 + int(fall[_TALLEST_BAND - 2 : _TALLEST_BAND + 1].argmax())
    top = int(fall[: foot - 5].argmin()) + 1
    height = foot + 2 - top
    # A tall band is the size of neat handwriting, so it has more to show.
    is_tall = height >= 15
    sharpness, length, overflow = (0.52, 5, 0.08) if is_tall else (0.42, 4.5, 0.2)
    if height < _TALL and x1 - x0 >= _STEADY * height:
        sharpness = 0.38
    is_sharp = max(share[foot - 1 : foot + 2]) - share[foot + 3] >= sharpness and -fall[top - 1] >= 0.22
    is_filled = min(share[top + 1 : foot]) >= 0.22 and fmean(share[foot + 3 :]) <= overflow
    if not (is_sharp and is_filled and x1 - x0 >= length * height):
        return None
    body = ink[top : foot + 2]
    rows, starts, ends, _ = runs_of(body)
    has_headline = is_tall and (ends - starts)[rows < 4].max(initial=0) > 2.5 * height
    if has_headline or len(rows) < max(5 * height, x1 - x0):  # glyphs have a stem or two each
        return None
    marks = Marks(body)
    return Line(Box(x0, y0 + top, x1, y0 + foot + 2), np.empty(0, np.intp), marks.stroke(marks.area > 0))


def _is_written_on_a_rule(line: Box, rules: list[Box], tall: int) -> bool:
    """A rule gives neat handwriting the level feet of print. Captions that stand on a rule are not `tall`."""
    middle = (line.x0 + line.x1) / 2
    return line.y1 - line.y0 >= tall and any(
        rule.x0 < middle < rule.x1 and rule.y0 - 4 <= line.y1 <= rule.y1 + 3 for rule in rules
    )
