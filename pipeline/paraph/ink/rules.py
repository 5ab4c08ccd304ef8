"""Remove rules, boxes and barcodes from a level mask at about 200 dpi, but not the strokes across them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from paraph.ink.blocks import barcodes
from paraph.ink.marks import Choice, Indices, is_covered, level_stretches, runs_of, transposed
from paraph.ink.marks_kernel import Table
from paraph.ink.strokes_kernel import follow_rule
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


@dataclass(frozen=True, slots=True)
class _Rule:
    """A straight line. Each array has an entry for each of its columns that holds ink."""

    box: Box
    columns: Indices
    middles: Floats
    thickness: float
    #: The ink in the column, which includes any stroke that touches the line there.
    tops: Indices
    bottoms: Indices

    def touched(self, overhang: float) -> tuple[Choice, Choice]:
        """The columns whose ink reaches above the line, and below it, by more than `overhang`."""
        reach = self.thickness / 2 + overhang
        return self.tops < self.middles - reach, self.bottoms > self.middles + reach

    def is_headline(self) -> bool:
        """Whether letters hang from it, as they do in Hindi and Bengali."""
        if (length := self.box.x1 - self.box.x0) >= _LONGEST_HEADLINE:
            return False
        above, below = map(np.count_nonzero, self.touched(5))
        return bool(below > max(0.1 * length, 1.5 * above))

    def erase(self, ink: Pixels, unevenness: float) -> None:
        rises, falls = self.touched(unevenness)
        # A stroke that rests on the line, or hangs from it, is taken to reach its middle.
        starts = np.where(rises, self.middles - 0.2, self.tops)
        ends = np.where(falls, self.middles - 0.8, self.bottoms)
        rows = np.arange(int(starts.min()), int(ends.max()) + 1)[:, None]
        down, across = np.nonzero((rows >= starts) & (rows < ends) & ~(rises & falls))
        ink[rows[down, 0], self.columns[across]] = 0


def without_rules(ink: Pixels, could_be_writing: Callable[[Box], bool]) -> tuple[Pixels, list[Box]]:
    """The ink without its rules, boxes and barcodes, and where the level rules were."""
    turned = transposed(ink)
    across, down = runs_of(ink), runs_of(turned)
    lines = _straight_lines(ink, down, _LONG, lambda seed: True)
    rules = [rule for rule in lines if not (could_be_writing(rule.box) or rule.is_headline())]
    boxes = [rule.box for rule in rules]
    cleaned = ink.copy()
    for rule in rules:
        rule.erase(cleaned, _UNEVEN)

    ends = [(x, box.y0) for box in boxes for x in (box.x0, box.x1)]

    def corners(turned: Box) -> list[int]:
        return [y for x, y in ends if abs(x - turned.y0) <= _CORNER]

    for side in _straight_lines(turned, across, _BARE, lambda seed: _may_be_side(seed, corners(seed))):
        if _is_side(side.box, corners(side.box)):
            side.erase(cleaned.T, _UNEVEN_UPRIGHT)
            _erase_joints(cleaned, side.box, boxes)
    for image, runs in ((cleaned, across), (cleaned.T, down)):
        for x0, y0, x1, y1 in barcodes(runs):
            image[y0:y1, x0:x1] = 0
    return cleaned, boxes


def _may_be_side(seed: Box, corners: list[int]) -> bool:
    top, _, bottom, _ = seed
    return bottom - top >= _LONG // 3 or any(top - 2 * _CORNER < y < bottom + 2 * _CORNER for y in corners)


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
    ink: Pixels, crossings: Table, shortest: int, is_promising: Callable[[Box], bool]
) -> Iterator[_Rule]:
    """Level lines, each followed from a seed where thin ink keeps its row. `crossings` are column runs."""
    columns, tops, bottoms, _ = crossings.compress(crossings[2] - crossings[1] <= _THICKEST, axis=1)
    rows, heights = (tops + bottoms) // 2, bottoms - tops
    found: list[Box] = []
    for row, start, end in level_stretches(rows, columns, _GAP, max(_BARE, shortest // 4)):
        x = (start + end) // 2
        if is_covered(found, x, row) or not is_promising(Box(start, row, end, row + 1)):
            continue
        first, last = columns.searchsorted((start, end))
        seed = first + ((rows[first:last] - row) >> 1 == 0).nonzero()[0]
        seed = seed[heights[seed].argsort(kind="stable")[len(seed) // 2]]
        thickness = float(heights[seed])
        spans = np.zeros((2, ink.shape[1]), np.int32)
        if follow_rule(ink, spans, x, tops[seed] + thickness / 2, thickness, _GAP) < _BARE * 2 // 3:
            continue
        # Bold print that ran together is as solid as a heavy rule, but not as long.
        least = shortest * (2 if thickness > _THICKEST / 2 else 1)
        if rule := _fitted(spans, (start, end), thickness, least):
            found.append(rule.box)
            yield rule


def _fitted(spans: Table, seed: tuple[int, int], thickness: float, shortest: int) -> _Rule | None:
    """The straight line in the ink that was followed from the columns `seed`, if there is one."""
    columns = spans[1].nonzero()[0]
    is_side = shortest <= _BARE
    if columns[0] <= _GAP:  # it goes on beyond the view
        shortest = min(shortest, 2 * _BARE)
    if columns[-1] - columns[0] < shortest:
        return None
    tops, bottoms = spans.take(columns, axis=1)
    middles, heights = (tops + bottoms) / 2, bottoms - tops
    thin = heights <= thickness + 1 + is_side
    # Dots, dashes and microprint do not fill the line's thickness.
    tolerance = np.maximum(1.1, 0.6 + (thickness - heights) / 2)
    on_line = thin & (columns >= seed[0]) & (columns < seed[1])
    for leeway in (0.5, 0):
        x, y = columns[on_line], middles[on_line]
        if len(x) < _BARE // 2:
            return None
        centre = x.sum() / len(x)
        slope = ((x - centre) @ y) / ((x - centre) @ (x - centre) + 1e5)  # a short piece is taken as level
        line = y.sum() / len(y) + slope * (columns - centre)
        astray = np.abs(middles - line) - tolerance
        on_line = thin & (astray <= leeway)

    # The line ends with its last bare piece, so a stroke that goes on from it is left alone.
    _, starts, ends, _ = runs_of(((heights <= thickness + 2) & (astray <= 0.5)).view(np.uint8)[None])
    if (ends - starts).max(initial=0) < _BARE or not on_line.any():
        return None
    firm = (ends - starts >= _BARE // 4).nonzero()[0]
    part = slice(starts[firm[0]], ends[firm[-1]])
    x0, x1 = int(columns[part][0]), int(columns[part][-1]) + 1
    is_level = abs(slope) < (_SLOPE_IF_SHORT if _LONG <= x1 - x0 < _LONGEST_HEADLINE else _SLOPE)
    is_straight = np.count_nonzero(on_line[part]) >= 0.85 * np.count_nonzero(thin[part])
    if not (is_level and is_straight and x1 - x0 >= shortest):
        return None
    thickness = max(thickness - 0.5, heights[on_line].sum() / np.count_nonzero(on_line))
    upper, lower = sorted((line[part][0], line[part][-1]))
    box = Box(x0, round(upper - thickness / 2), x1, round(lower + thickness / 2))
    return _Rule(box, columns[part], line[part], thickness, tops[part], bottoms[part])
