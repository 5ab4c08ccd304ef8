"""Remove rules, boxes and barcodes from a level mask at about 200 dpi, but not the strokes across them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from paraph.finding.blocks import barcodes
from paraph.finding.marks import is_covered, level_stretches, runs_of, transposed
from paraph.finding.marks_kernel import Table
from paraph.finding.rules_kernel import (
    bare_extent,
    erase_rule,
    fit_line,
    follow_rule,
    median_crossing,
    tally_line,
)
from paraph.types import Box, Floats, Pixels

# Lengths are in pixels.
_THICKEST = 16
#: The widest gap in a dashed, dotted or worn rule.
_GAP = 11
#: Every rule has a piece this long that nothing touches.
_BARE = 24
#: A stroke of the pen is seldom both this long and dead straight.
_LONG = 170
#: Up to this length, a line could be a headline. It must then lie more level to be a rule.
_LONGEST_HEADLINE = 300
_SLOPE, _SLOPE_IF_SHORT = 0.012, 0.004
#: How far apart the sides of a box may end, at a rounded corner.
_CORNER = 32
#: How far a rule's own ink may overhang it. Scanners draw upright lines less evenly.
_UNEVEN, _UNEVEN_UPRIGHT = 1.2, 2.2
#: A letter reaches at least this far from its headline.
_HANGING = 5


@dataclass(frozen=True, slots=True)
class _Rule:
    """A straight line."""

    box: Box
    #: The row of its middle in each column of the box.
    middles: Floats
    thickness: float
    #: (2, the image's width): the ink in each column, which includes any stroke that touches the line there.
    spans: Table

    def is_headline(self) -> bool:
        """Whether letters hang from it, as they do in Hindi and Bengali."""
        if (length := self.box.x1 - self.box.x0) >= _LONGEST_HEADLINE:
            return False
        tops, bottoms = self.spans[:, self.box.x0 : self.box.x1]
        reach = self.thickness / 2 + _HANGING
        above = np.count_nonzero((bottoms > 0) & (tops < self.middles - reach))
        return bool(np.count_nonzero(bottoms > self.middles + reach) > max(0.1 * length, 1.5 * above))

    def erase(self, ink: Pixels, *, upright: bool) -> None:
        reach = self.thickness / 2 + (_UNEVEN_UPRIGHT if upright else _UNEVEN)
        erase_rule(ink, self.spans, self.box.x0, self.middles, reach, upright)


def without_rules(ink: Pixels, could_be_writing: Callable[[Box], bool]) -> tuple[Pixels, list[Box]]:
    """The ink without its rules, boxes and barcodes, and where the level rules were."""
    turned = transposed(ink)
    across, down = runs_of(ink), runs_of(turned)
    lines = _straight_lines(ink, down, _LONG, lambda *seed: True)
    rules = [rule for rule in lines if not (could_be_writing(rule.box) or rule.is_headline())]
    boxes = [rule.box for rule in rules]
    cleaned = ink.copy()
    for rule in rules:
        rule.erase(cleaned, upright=False)

    ends = [(x, box.y0) for box in boxes for x in (box.x0, box.x1)]

    def corners(column: int) -> list[int]:
        return [y for x, y in ends if -_CORNER <= x - column <= _CORNER]

    def may_be_side(column: int, top: int, bottom: int) -> bool:
        return bottom - top >= _LONG // 3 or any(
            top - 2 * _CORNER < y < bottom + 2 * _CORNER for y in corners(column)
        )

    for side in _straight_lines(turned, across, _BARE, may_be_side):
        if _is_side(side.box, corners(side.box.y0)):
            side.erase(cleaned, upright=True)
            _erase_joints(cleaned, side.box, boxes)
    for image, runs in ((cleaned, across), (cleaned.T, down)):
        for x0, y0, x1, y1 in barcodes(runs):
            image[y0:y1, x0:x1] = 0
    return cleaned, boxes


def _is_side(turned: Box, corners: list[int]) -> bool:
    """Whether an upright line is long, or runs between `corners`: the rows of the rules that end by it."""
    top, _, bottom, _ = turned
    starts = top <= 1 or any(-_THICKEST <= top - y <= _CORNER for y in corners)
    return bottom - top >= _LONG or (starts and any(-_THICKEST <= y - bottom <= _CORNER for y in corners))


def _erase_joints(ink: Pixels, turned: Box, rules: list[Box]) -> None:
    """Where a side meets a rule, each took the other for a crossing stroke."""
    top, left, bottom, right = turned
    for x0, y0, x1, y1 in rules:
        if top - _THICKEST <= y0 <= bottom + _THICKEST and x0 - _THICKEST <= left <= x1 + _THICKEST:
            ink[max(0, y0 - 1) : y1 + 1, max(0, left - 1) : right + 1] = 0


def _straight_lines(
    ink: Pixels, crossings: Table, shortest: int, is_promising: Callable[[int, int, int], bool]
) -> Iterator[_Rule]:
    """Level lines, each followed from a seed where thin ink keeps its row. `crossings` are column runs."""
    columns, tops, bottoms, _ = crossings.compress(crossings[2] - crossings[1] <= _THICKEST, axis=1)
    rows, heights = (tops + bottoms) // 2, bottoms - tops
    firsts = columns.searchsorted(np.arange(ink.shape[1] + 1, dtype=np.int32))
    found: list[Box] = []
    for row, start, end in level_stretches(rows, columns, _GAP, max(_BARE, shortest // 4)):
        x = (start + end) // 2
        if not is_promising(row, start, end) or is_covered(found, x, row):
            continue
        first, last = firsts[start], firsts[end]
        tally = np.zeros(_THICKEST + 1, np.int32)
        seed = first + median_crossing(rows[first:last], heights[first:last], row, tally)
        thickness = float(heights[seed])
        spans = np.zeros((2, ink.shape[1]), np.int32)
        if follow_rule(ink, spans, x, int(tops[seed]) + thickness / 2, thickness, _GAP) < _BARE * 2 // 3:
            continue
        # Bold print that ran together is as solid as a heavy rule, but not as long.
        least = shortest * (2 if thickness > _THICKEST / 2 else 1)
        if rule := _fitted(spans, (start, end), thickness, least):
            found.append(rule.box)
            yield rule


def _fitted(spans: Table, seed: tuple[int, int], thickness: float, shortest: int) -> _Rule | None:
    """The straight line in the ink that was followed from the columns `seed`, if there is one."""
    thickest = thickness + (2 if shortest <= _BARE else 1)
    astray = np.ones(spans.shape[1])
    astray[slice(*seed)] = 0
    for _ in range(2):
        count, row, slope = fit_line(spans, astray, thickness, thickest)
        if count < _BARE // 2:
            return None

    # The line ends with its last bare piece, so a stroke that goes on from it is left alone.
    x0, x1, longest = bare_extent(spans, astray, thickness + 2, _BARE // 4)
    is_level = abs(slope) < (_SLOPE_IF_SHORT if _LONG <= x1 - x0 < _LONGEST_HEADLINE else _SLOPE)
    if longest < _BARE or not is_level:
        return None
    if x1 - x0 < shortest and not (x1 - x0 >= 2 * _BARE and spans[1, : _GAP + 1].any()):
        return None  # it is short, and does not go on beyond the view

    thin, on_line, ink = tally_line(spans, astray, x0, x1, thickest)
    if on_line < max(1, 0.85 * thin):
        return None
    thickness = max(thickness - 0.5, ink / on_line)
    upper, lower = sorted((row + slope * x0, row + slope * (x1 - 1)))
    box = Box(x0, round(upper - thickness / 2), x1, round(lower + thickness / 2))
    return _Rule(box, row + slope * np.arange(x0, x1, dtype=float), thickness, spans)
