"""Remove rules and boxes from a level image at about 200 dpi, and keep the strokes that cross them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from paraph.ink.blocks import barcodes
from paraph.ink.marks import Indices, level_stretches, runs_of, transposed
from paraph.ink.marks_kernel import Table
from paraph.ink.strokes_kernel import follow_rule
from paraph.types import Box, Floats, Pixels

# All in pixels.
_THICKEST = 16
#: The widest gap in a dashed, dotted or worn rule.
_GAP = 11
#: A piece of a rule that nothing touches.
_CLEAR = 24
#: A stroke of the pen is seldom both this long and dead straight.
_LONG = 170
#: Up to this length, a straight line with letters hanging from it is a headline.
_LONGEST_HEADLINE = 300
#: How far apart the sides of a box may end, at a rounded corner.
_CORNER = 32


@dataclass(frozen=True, slots=True)
class _Rule:
    """A straight line. Each array has an entry for each of its columns that holds ink."""

    box: Box
    columns: Indices
    #: The ink in the column, which includes any stroke that touches the line there.
    tops: Indices
    bottoms: Indices
    middles: Floats
    thickness: float

    def overhangs(self) -> tuple[Floats, Floats]:
        """How far the ink reaches above and below the line."""
        half = self.thickness / 2
        return self.middles - half - self.tops, self.bottoms - self.middles - half

    def is_headline(self) -> bool:
        if (length := self.box.x1 - self.box.x0) >= _LONGEST_HEADLINE:
            return False
        above, below = (np.count_nonzero(reach > 5) for reach in self.overhangs())
        return bool(below > max(0.1 * length, 1.5 * above))

    def erase(self, ink: Pixels, unevenness: float) -> None:
        """Clear the line. Ink that overhangs it by more than `unevenness` pixels is a stroke."""
        above, below = self.overhangs()
        rises, falls = above > unevenness, below > unevenness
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
    lines = _straight_lines(ink, down, _LONG, lambda line: not could_be_writing(line))
    level = [rule for rule in lines if not rule.is_headline()]
    boxes = [rule.box for rule in level]
    sides = list(_straight_lines(turned, across, _CLEAR, lambda side: _is_side(side, boxes)))
    cleaned = ink.copy()
    for rule in level:
        rule.erase(cleaned, 1.2)
    for side in sides:
        side.erase(cleaned.T, 2.2)
        top, left, bottom, right = side.box
        for rule in boxes:  # corners, which each side took for a crossing stroke
            if (
                top - _THICKEST <= rule.y0 <= bottom + _THICKEST
                and rule.x0 - _THICKEST <= left <= rule.x1 + _THICKEST
            ):
                cleaned[max(0, rule.y0 - 1) : rule.y1 + 1, max(0, left - 1) : right + 1] = 0
    for image, runs in ((cleaned, across), (cleaned.T, down)):
        for x0, y0, x1, y1 in barcodes(runs):
            image[y0:y1, x0:x1] = 0
    return cleaned, boxes


def _is_side(turned: Box, rules: list[Box]) -> bool:
    """Whether an upright line is long, or joins rules at both ends. Its box has x and y swapped."""
    top, x, bottom, _ = turned
    near = [rule.y0 for rule in rules if min(abs(rule.x0 - x), abs(rule.x1 - x)) <= _CORNER]
    starts = top <= 1 or any(-_THICKEST <= top - y <= _CORNER for y in near)
    return bottom - top >= _LONG or (starts and any(-_THICKEST <= y - bottom <= _CORNER for y in near))


def _straight_lines(
    ink: Pixels, crossings: Table, shortest: int, is_wanted: Callable[[Box], bool]
) -> Iterator[_Rule]:
    """Level lines, each followed from a stretch where thin ink keeps its row. `crossings` run down columns."""
    columns, tops, bottoms, _ = crossings[:, crossings[2] - crossings[1] <= _THICKEST]
    middles, thicknesses = (tops + bottoms) // 2, bottoms - tops
    followed: list[Box] = []
    for row, start, end in level_stretches(middles, columns, _GAP, max(_CLEAR, shortest // 5)):
        x = (start + end) // 2
        if any(box.y0 - 2 <= row <= box.y1 and box.x0 <= x < box.x1 for box in followed):
            continue
        if end - start < 2 * _CLEAR and shortest <= _CLEAR and not is_wanted(Box(start, row, end, row)):
            continue
        part = slice(*columns.searchsorted((start, end)))
        on_row = (middles[part] - row).view(np.uint32) <= 1
        usual = float(np.bincount(thicknesses[part][on_row]).argmax())
        middle = (tops[part][on_row] + thicknesses[part][on_row] / 2).sum() / np.count_nonzero(on_row)
        spans = np.zeros((2, ink.shape[1]), np.int32)
        if follow_rule(ink, spans, x, middle, usual, _GAP) < _CLEAR * 2 // 3:
            continue
        # Bold print that ran together is as solid as a heavy rule, but not as long.
        rule = _fitted(spans, (start, end), usual, shortest * (2 if usual > _THICKEST / 2 else 1))
        if rule and is_wanted(rule.box):
            followed.append(rule.box)
            yield rule


def _fitted(spans: Table, seed: tuple[int, int], thickness: float, shortest: int) -> _Rule | None:
    """The straight line in the ink that was followed from the columns `seed`, if there is one."""
    columns = spans[1].nonzero()[0]
    if columns[0] <= _GAP:  # it goes on beyond the view
        shortest = min(shortest, 2 * _CLEAR)
    if columns[-1] - columns[0] < shortest:
        return None
    tops, bottoms = spans[:, columns]
    middles, heights = (tops + bottoms) / 2, bottoms - tops
    thin = heights <= thickness + 1 + (shortest <= _CLEAR)
    # Dots, dashes and microprint do not fill the line's thickness.
    tolerance = np.maximum(1.1, 0.6 + (thickness - heights) / 2)
    clear = thin & (columns >= seed[0]) & (columns < seed[1])
    for leeway in (0.5, 0):
        x, y = columns[clear], middles[clear]
        if len(x) < _CLEAR // 2:
            return None
        centre = x.sum() / len(x)
        x = x - centre
        slope = (x @ y) / (x @ x + 1e5)  # a short piece is taken as level
        line = y.sum() / len(y) + slope * (columns - centre)
        clear = thin & (np.abs(middles - line) <= tolerance + leeway)
    # The line ends with its last bare piece, so a stroke that goes on from it is left alone.
    bare = (heights <= thickness + 2) & (np.abs(middles - line) <= tolerance + 0.5)
    _, starts, ends, _ = runs_of(bare.view(np.uint8)[None])
    firm = (ends - starts >= _CLEAR // 4).nonzero()[0]
    if not len(firm) or (ends - starts).max() < _CLEAR or not clear.any():
        return None
    on = slice(starts[firm[0]], ends[firm[-1]])
    length = columns[on][-1] - columns[on][0]
    is_level = abs(slope) < (0.012 if length > 260 or length < _LONG else 0.004)
    if not is_level or length < shortest or np.count_nonzero(clear[on]) < 0.85 * np.count_nonzero(thin[on]):
        return None
    box = Box(int(columns[on][0]), 0, int(columns[on][-1]) + 1, 0)
    mean = max(thickness - 0.5, heights[clear].sum() / np.count_nonzero(clear))
    first, last = sorted((line[on][0], line[on][-1]))
    box = box._replace(y0=round(first - mean / 2), y1=round(last + mean / 2))
    return _Rule(box, columns[on], tops[on], bottoms[on], line[on], mean)
