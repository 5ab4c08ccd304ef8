"""Where ink would part into two signatures. Sizes are in the pixels of a cheque at about 200 dpi."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from paraph.finding.components import Components
from paraph.finding.view import View


class _Direction(NamedTuple):
    #: 0 for one signature above another, and 1 for one beside another.
    axis: int
    #: The least length of one signature, and of two.
    one: int
    two: int
    #: Over the ink's length, this is what even a clear gap costs. One name has words, but seldom rows.
    toll: int
    #: A gap is judged at these scales, so that a wide one beats that between two letters.
    blurs: tuple[int, ...]


_DIRECTIONS = _Direction(0, 35, 100, 30, (2, 6, 6)), _Direction(1, 90, 300, 240, (2, 4, 10))
#: Each of the two has at least this share of the ink.
_LEAST_INK = 0.15
#: What a gap costs for the square of its distance from the middle, as a share of the length.
_OFF_MIDDLE = 3
#: A stroke with this share of itself on one side goes there whole. Others are cut.
_MOSTLY = 0.75


def parted(dark: View, most_cost: float = math.inf) -> list[View]:
    """The ink on either side of its likeliest gap, unless that costs more than `most_cost`.

    A gap costs the ink in it, against the mean. It costs more off the middle, and where there is little room.
    """
    dark = dark.trimmed()
    gaps = (_gap(dark, way) for way in _DIRECTIONS if dark.pixels.shape[way.axis] >= way.two)
    cost, axis, place = min(gaps, default=(math.inf, 0, 0))
    if cost >= most_cost:
        return []
    before = np.zeros_like(dark.pixels)
    before.swapaxes(0, axis)[:place] = 255
    strokes = Components(dark.pixels)
    share = strokes.area_within(axis, place) / strokes.area
    first = before & ~strokes.paint(share < 1 - _MOSTLY) | strokes.paint(share > _MOSTLY)
    return [dark.showing(dark.pixels & side).trimmed() for side in (first, ~first)]


def _gap(dark: View, way: _Direction) -> tuple[float, int, int]:
    """The least cost of a gap in one direction, the axis, and its place on that."""
    ink = cv2.reduce(dark.pixels, 1 - way.axis, cv2.REDUCE_SUM, dtype=cv2.CV_32F).reshape(1, -1)
    length, places, before = ink.size, np.arange(ink.size), ink.cumsum() / ink.sum()
    crossed = np.mean([cv2.GaussianBlur(ink, (0, 1), blur)[0] for blur in way.blurs], axis=0) / ink.mean()
    costs = crossed + _OFF_MIDDLE * (places / length - 0.5) ** 2 + way.toll / length
    costs[(abs(before - 0.5) > 0.5 - _LEAST_INK) | (abs(places - length / 2) > length / 2 - way.one)] = np.inf
    return float(costs.min()), way.axis, int(costs.argmin())
