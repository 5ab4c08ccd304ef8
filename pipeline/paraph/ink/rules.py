"""Remove rules and boxes from a level image at about 200 dpi, and keep the strokes that cross them."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from paraph.ink.levels import block
from paraph.ink.marks import Indices, runs_of
from paraph.ink.strokes_kernel import follow_rule
from paraph.types import Box, Floats, Pixels

# All in pixels.
_THICKEST = 16
#: The widest gap in a dashed, dotted or worn rule.
_GAP = 11
#: A piece of a rule that nothing touches.
_CLEAR = 24
#: An upright stroke is not both this long and dead straight.
_LONG = 170
#: Up to this length, a straight line with letters hanging from it is a headline.
_LONGEST_HEADLINE = 300
#: How far apart the sides of a box may end, at a rounded corner.
_CORNER = 24


@dataclass(frozen=True, slots=True)
class _Rule:
    """A straight line. Each array has an entry for each of its columns that holds ink."""

    columns: Indices
    #: The ink in the column, which includes any stroke that touches the line there.
    tops: Indices
    bottoms: Indices
    middles: Floats
    thickness: float

    @property
    def box(self) -> Box:
        top, bottom = self.middles.min() - self.thickness / 2, self.middles.max() + self.thickness / 2
        return Box(int(self.columns[0]), round(top), int(self.columns[-1]) + 1, round(bottom))

    def overhangs(self) -> tuple[Floats, Floats]:
        """How far the ink reaches above and below the line."""
        half = self.thickness / 2
        return self.middles - half - self.tops, self.bottoms - self.middles - half

    def is_headline(self) -> bool:
        above, below = (np.count_nonzero(reach > 5) for reach in self.overhangs())
        length = self.columns[-1] - self.columns[0]
        return bool(length < _LONGEST_HEADLINE and below > max(0.1 * length, 1.5 * above))

    def erase(self, ink: Pixels) -> None:
        above, below = self.overhangs()
        rises, falls = above > 1.2, below > 1.2
        # A stroke that rests on the line, or hangs from it, is taken to reach its middle.
        starts = np.where(rises, np.rint(self.middles + 0.3), self.tops)
        ends = np.where(falls, np.rint(self.middles - 0.3), self.bottoms)
        rows = int(self.middles.min() - _THICKEST) + np.arange(int(np.ptp(self.middles)) + 2 * _THICKEST + 2)
        down, across = np.nonzero((rows[:, None] >= starts) & (rows[:, None] < ends) & ~(rises & falls))
        ink[rows[down], self.columns[across]] = 0


def without_rules(ink: Pixels, shortest: int) -> tuple[Pixels, list[Box]]:
    """The ink without its rules, and where the level ones were."""
    turned = _transposed(ink)
    level = [rule for rule in _straight_lines(ink, turned, shortest, _GAP) if not rule.is_headline()]
    boxes = [rule.box for rule in level]
    upright = [rule for rule in _straight_lines(turned, ink, _CLEAR + 6, 4) if _is_side(rule.box, boxes)]
    for rule in upright:
        rule.erase(turned)
    cleaned = _transposed(turned)
    for rule in level:
        rule.erase(cleaned)
    for side in (rule.box for rule in upright):  # corners, which each side took for a crossing stroke
        for box in boxes:
            if (
                side.x0 - _THICKEST <= box.y0 <= side.x1 + _THICKEST
                and box.x0 - _THICKEST <= side.y0 <= box.x1 + _THICKEST
            ):
                cleaned[max(0, box.y0 - 1) : box.y1 + 1, max(0, side.y0 - 1) : side.y1 + 1] = 0
    return cleaned, boxes


def _transposed(image: Pixels) -> Pixels:
    return np.asarray(cv2.transpose(image), np.uint8)


def _is_side(turned: Box, rules: list[Box]) -> bool:
    """Whether an upright line is long, or joins rules at both ends. Its box has x and y swapped."""
    top, x, bottom, _ = turned

    def is_joined(y: int) -> bool:
        return y <= 1 or any(
            abs(rule.y0 - y) <= _CORNER and min(abs(rule.x0 - x), abs(rule.x1 - x)) <= _CORNER
            for rule in rules
        )

    return bottom - top >= _LONG or (is_joined(top) and is_joined(bottom))


def _straight_lines(ink: Pixels, turned: Pixels, shortest: int, gap: int) -> Iterator[_Rule]:
    """Level lines, each followed from a stretch where thin ink keeps its row. `turned` is `ink` transposed."""
    columns, tops, bottoms = runs_of(turned)
    thin = bottoms - tops <= _THICKEST
    columns, tops, bottoms = columns[thin], tops[thin], bottoms[thin]
    thickness = np.zeros_like(ink)
    for rows in ((tops + bottoms - 1) // 2, (tops + bottoms) // 2):
        thickness[rows, columns] = bottoms - tops
    rows, starts, ends = runs_of(cv2.morphologyEx(thickness, cv2.MORPH_CLOSE, block(gap | 1, 1)))
    seeds = np.flatnonzero(ends - starts >= max(_CLEAR, shortest // 5))
    followed: list[Box] = []
    for seed in seeds[np.argsort((starts - ends)[seeds], kind="stable")][:40]:
        row, start, end = int(rows[seed]), int(starts[seed]), int(ends[seed])
        if any(box.y0 - 1 <= row <= box.y1 and box.x0 <= (start + end) // 2 < box.x1 for box in followed):
            continue
        usual = float(np.bincount(thickness[row, start:end])[1:].argmax() + 1)
        spans = np.zeros((2, ink.shape[1]), np.int32)
        for step in (-1, 1):
            follow_rule(ink, spans, (start + end) // 2, row + 0.5, usual, step, gap)
        if rule := _fitted(spans, (start, end), usual, shortest):
            followed.append(rule.box)
            yield rule


def _fitted(spans: Indices, seed: tuple[int, int], thickness: float, shortest: int) -> _Rule | None:
    """The straight line in the ink that was followed from the columns `seed`, if there is one."""
    columns = np.flatnonzero(spans[1])
    if spans[1, :3].any():  # it goes on beyond the view
        shortest = min(shortest, 2 * _CLEAR)
    if len(columns) < _CLEAR or columns[-1] - columns[0] < shortest:
        return None
    tops, bottoms = spans[:, columns]
    middles = (tops + bottoms) / 2
    thin = bottoms - tops <= thickness + 1
    # Dots, dashes and microprint do not fill the line's thickness.
    slack = np.maximum(0, thickness - (bottoms - tops) - 1) / 2
    clear = thin & (columns >= seed[0]) & (columns < seed[1])
    for tolerance in (1.5, 1.3, 1):
        if np.count_nonzero(clear) < _CLEAR // 2:
            return None
        x, y = columns[clear], middles[clear]
        centre, height = x.sum() / len(x), y.sum() / len(y)
        slope = ((x - centre) @ y) / ((x - centre) @ (x - centre) + 1e5)  # a short piece is taken as level
        line = height + slope * (columns - centre)
        clear = thin & (np.abs(middles - line) <= tolerance + slack)
    _, starts, ends = runs_of(clear[None])
    firm = ends - starts >= _CLEAR // 3
    if not firm.any():
        return None
    on = slice(starts[firm][0], ends[firm][-1])
    is_clear = (ends - starts).max() >= _CLEAR
    is_straight = abs(slope) < 0.012 and np.count_nonzero(clear[on]) >= 0.85 * np.count_nonzero(thin[on])
    if not (is_clear and is_straight and columns[on][-1] - columns[on][0] >= shortest):
        return None
    mean = float((bottoms - tops)[clear].mean())
    return _Rule(columns[on], tops[on], bottoms[on], line[on], mean)
