"""Printed text: small marks that stand side by side on one straight baseline."""

from dataclasses import dataclass

import cv2
import numpy as np

from paraph.ink.levels import block
from paraph.ink.marks import Indices, Marks, groups_of, runs_of
from paraph.types import Box, Floats, Pixels

#: Glyph heights, in pixels at 200 dpi: from 3 to 18 point type.
_SHORTEST, _TALLEST = 6, 40
#: How far, in pixels, the feet of neighbouring glyphs may differ.
ALIGNED = 1.3
_STRIP = 5
_SHORTEST_BAND, _TALLEST_BAND = 40, 28


@dataclass(frozen=True, slots=True)
class Line:
    """A line of print on level paper."""

    #: From the tops of the capitals to the baseline.
    box: Box
    glyphs: Indices
    stroke: float


def neighbours(marks: Marks, edge: Floats, unit: float | None = 1) -> tuple[Indices, Indices]:
    """Pairs (left, right) of glyph-like marks that stand side by side, with `edge` (one y a mark) aligned.

    `unit` is the image's resolution over 200 dpi, or None if that is not known.
    """
    height = marks.height
    shortest, tallest = (0, _TALLEST) if unit is None else (_SHORTEST * unit, _TALLEST * unit)
    sized = (height >= max(4, shortest)) & (height <= tallest)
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


def glyph_rows(marks: Marks, rules: list[Box]) -> list[Line]:
    """Lines of separate glyphs, among the marks of a level image at about 200 dpi."""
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
        box = Box(x0, int(top), x1, int(np.sort(feet)[len(feet) // 2]))
        if not _is_written_on_a_rule(box, rules):
            lines.append(Line(box, glyphs, marks.stroke(glyphs)))
    return lines


def squared_bands(ink: Pixels) -> list[Line]:
    """Lines whose glyphs ran together, fell apart or were struck through, but still end sharply on both sides."""
    mask = cv2.compare(ink, 0, cv2.CMP_GT)
    feet = cv2.dilate(cv2.subtract(mask[:-1], mask[1:]), block(1, 2), anchor=(0, 0))
    rows, starts, ends = runs_of(cv2.morphologyEx(feet, cv2.MORPH_CLOSE, block(15, 1)))
    lines: list[Line] = []
    long = np.flatnonzero((ends - starts >= _SHORTEST_BAND) & (rows > _TALLEST_BAND) & (rows < len(ink) - 5))
    for seed in long[np.argsort((starts - ends)[long], kind="stable")][:60]:
        row, x0, x1 = int(rows[seed]), int(starts[seed]), int(ends[seed])
        if any(
            line.box.y0 - 2 <= row <= line.box.y1 and line.box.x0 <= (x0 + x1) // 2 < line.box.x1
            for line in lines
        ):
            continue
        band = mask[row - _TALLEST_BAND : row + 6, x0:x1] > 0
        share = band.sum(axis=1) / (x1 - x0)
        fall = share[:-2] - share[2:]
        foot = _TALLEST_BAND - 1 + int(fall[_TALLEST_BAND - 1 : _TALLEST_BAND + 2].argmax())
        if fall[foot] < 0.27:
            continue
        top = int(fall[: foot - 5].argmin()) + 1
        body = band[top + 1 : foot + 1]
        stems = np.count_nonzero(body[:, 1:] > body[:, :-1]) / len(body)
        if (
            -fall[top - 1] < 0.22
            or share[top + 1 : foot].min() < 0.22
            or stems < max(6, 1.1 * (x1 - x0) / (foot + 2 - top))
        ):
            continue
        crossings = stems * len(body) + np.count_nonzero(body[1:] > body[:-1]) + np.count_nonzero(body[0])
        box = Box(x0, row - _TALLEST_BAND + top, x1, row - _TALLEST_BAND + foot + 2)
        lines.append(Line(box, np.empty(0, np.intp), np.count_nonzero(body) / (crossings * np.pi / 4)))
    return lines


def _is_written_on_a_rule(line: Box, rules: list[Box]) -> bool:
    """A rule gives tall, neat handwriting the level feet of print."""
    middle = (line.x0 + line.x1) / 2
    return line.y1 - line.y0 >= 22 and any(
        rule.x0 < middle < rule.x1 and abs(rule.y0 - line.y1) <= 4 for rule in rules
    )
