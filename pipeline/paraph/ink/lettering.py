"""Printed text: small marks that stand side by side on one straight baseline."""

from dataclasses import dataclass

import numpy as np

from paraph.ink.marks import Indices, Marks, groups_of
from paraph.types import Box, Floats

#: Glyph heights, in pixels at 200 dpi: from 3 to 18 point type.
_SHORTEST, _TALLEST = 6, 40
#: How far, in pixels, the feet of neighbouring glyphs may differ.
ALIGNED = 1.3
_STRIP = 5


@dataclass(frozen=True, slots=True)
class Line:
    """A line of print on level paper."""

    #: From the tops of the capitals to the baseline.
    box: Box
    glyphs: Indices
    stroke: float


def neighbours(marks: Marks, edge: Floats, unit: float = 1) -> tuple[Indices, Indices]:
    """Pairs (left, right) of glyph-like marks that stand side by side, with `edge` (one y a mark) aligned.

    `unit` is the image's resolution over 200 dpi.
    """
    height = marks.height
    sized = (height >= max(4, _SHORTEST * unit)) & (height <= _TALLEST * unit)
    glyphs = np.flatnonzero(sized & (marks.width <= 6 * height))
    # Two staggered sets of strips, so that aligned glyphs share a strip in at least one.
    orders = [glyphs[np.lexsort((marks.x0[glyphs], (edge[glyphs] + at) // _STRIP))] for at in (0, _STRIP / 2)]
    left = np.concatenate([order[:-step] for order in orders for step in (1, 2)])
    right = np.concatenate([order[step:] for order in orders for step in (1, 2)])
    taller, gap = np.maximum(height[left], height[right]), marks.x0[right] - marks.x1[left]
    fits = (
        (np.abs(edge[left] - edge[right]) <= ALIGNED)
        & (taller <= 1.7 * np.minimum(height[left], height[right]))
        & (gap >= -0.2 * taller)
        & (gap <= 1.2 * taller)
    )
    left, right = np.divmod(np.unique(left[fits] * len(marks) + right[fits]), max(1, len(marks)))
    return left, right


def printed_lines(marks: Marks) -> list[Line]:
    """The lines of print among the marks of a level image at about 200 dpi."""
    left, right = neighbours(marks, marks.y1.astype(float))
    group = groups_of(len(marks), left, right)
    lines = []
    for first in np.flatnonzero(np.bincount(group) >= 3):
        glyphs = np.flatnonzero(group == first)
        tops, feet = marks.y0[glyphs], marks.y1[glyphs]
        # Type repeats its heights exactly, and a hand does not.
        twins = (np.abs(tops[:, None] - tops) <= 1) & (np.abs(feet[:, None] - feet) <= 1)
        regular = twins.sum(axis=1)
        if regular.max() < 3 or np.count_nonzero(regular > 1) < 0.7 * len(glyphs):
            continue
        x0, _, x1, _ = marks.box(glyphs)
        ranked = np.sort(tops)
        top = ranked[0] if ranked[0] >= ranked[len(ranked) // 2] - 0.45 * (feet - tops).min() else ranked[1]
        lines.append(
            Line(Box(x0, int(top), x1, int(np.sort(feet)[len(feet) // 2])), glyphs, marks.stroke(glyphs))
        )
    return lines
