"""How a printed page lies in its image: its skew, its extent and which way is up."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.finding.lettering import COARSEST_GLYPH, neighbours
from paraph.finding.marks import Indices, Marks
from paraph.finding.marks_kernel import Table
from paraph.finding.pose_kernel import project
from paraph.finding.view import shift, turn
from paraph.types import Floats, Pixels

_STEEPEST = math.tan(math.radians(10))
#: How finely a page is sampled.
_COLUMNS, _MOST_POINTS = 230, 5000
#: The width over height of usual cheques.
CHEQUE_SHAPES = 1.8, 3.6
#: The least width over height of any cheque.
NARROWEST_SHAPE = 1.5
#: The margins of a cheque around its print, as shares of the print's width and height.
_MARGINS = np.array([0.03, 0.07])
#: Print that fills this much of the image both ways shows that the image is the sheet.
_FILLS = 0.76
#: Signs of being upside down must outweigh the others by this much, since most pages are upright.
_BENEFIT_OF_DOUBT = 3
#: With this many signs of being upright in its lettering, a page needs no others.
_BEYOND_DOUBT = 15
#: The width of a usual cheque at 200 dpi.
_USUAL_WIDTH = 1400
#: A six-inch cheque at 85 dpi.
COARSEST_WIDTH = 510
#: A printed page has this many aligned glyphs, this many pixels tall, over this share of its height.
FEWEST_GLYPHS, _CRUMB, _SPREAD = 14, 7, 0.3


@dataclass(frozen=True, slots=True)
class Pose:
    """A sheet of paper in an image, in that image's pixels."""

    middle: tuple[float, float]
    width: float
    height: float
    #: Clockwise from upright, in radians.
    angle: float
    #: Whether it has more glyphs in line than a signature's crumbs or its caption account for.
    is_printed: bool
    #: How many wide-set digits stand in a row along its bottom.
    code_digits: float

    def to_image(self, zoom: float) -> Floats:
        """From the upright sheet, enlarged by `zoom`, to the image."""
        to_middle = shift((1 - zoom * self.width) / 2, (1 - zoom * self.height) / 2)
        return shift(*self.middle) @ turn(self.angle, 1 / zoom) @ to_middle


class _Lettering(NamedTuple):
    #: The marks that stand in line with one of their own height.
    glyphs: Indices
    code_digits: float
    #: Neighbours on one baseline that differ in height. Letters rise more often than they hang.
    ascenders: int


def could_be_printed(marks: Marks) -> bool:
    """Whether there are enough marks, of a glyph's height, for `pose_of` to find a printed page."""
    tall_enough = int(np.count_nonzero(marks.height >= COARSEST_GLYPH))
    return len(marks) > 2 * FEWEST_GLYPHS and tall_enough > FEWEST_GLYPHS


def pose_of(ink: Pixels, marks: Marks) -> Pose:
    step = max(1, ink.shape[1] // _COLUMNS)
    sampled = np.ascontiguousarray(ink[:, ::step]) > 0
    lower_edges = _points(sampled[:-1] > sampled[1:], step, _MOST_POINTS)
    slope = _skew(lower_edges, *ink.shape)
    angle = math.atan(slope)
    (x_middle, y_middle), (width, height) = _sheet(lower_edges, angle, np.array(ink.shape[::-1], float))

    top = y_middle - height / 2 + slope * ((marks.x0 + marks.x1) / 2 - x_middle)
    unit = width / _USUAL_WIDTH
    upright = _lettering(marks, marks.y1 - top, height, unit)
    inverted = _lettering(marks, height - (marks.y0 - top), height, unit)
    if width >= NARROWEST_SHAPE * height:
        signs = upright.code_digits + upright.ascenders - inverted.code_digits - inverted.ascenders
        if signs < _BEYOND_DOUBT:
            profile = np.zeros(len(ink) + 2 * ink.shape[1], np.int32)
            project(_points(sampled, step, sampled.size), slope, float(ink.shape[1]), 1.0, profile)
            signs += _writing_above_rules(profile * (step / width), unit)
    else:  # a card or a letter has no code line, and may have captions under its rules
        signs = upright.ascenders - inverted.ascenders / 1.5
    if signs < -_BENEFIT_OF_DOUBT:
        angle, upright = angle + math.pi, inverted

    # The crumbs of a pencil stroke line up too, but only the glyphs of a coarse cheque are as small.
    is_coarse = CHEQUE_SHAPES[0] * height < width < COARSEST_WIDTH
    feet = np.sort(marks.y1[upright.glyphs[marks.height[upright.glyphs] >= (0 if is_coarse else _CRUMB)]])
    is_printed = len(feet) >= FEWEST_GLYPHS and feet[-2] - feet[1] >= _SPREAD * height
    return Pose((x_middle, y_middle), width, height, angle, bool(is_printed), upright.code_digits)


def _points(sampled: NDArray[np.bool_], step: int, most: int) -> Table:
    """(2, n): x and y of at most `most` of the true pixels, in a mask that has every `step`th column."""
    index = sampled.ravel().nonzero()[0]
    index = index[:: 1 + len(index) // most].astype(np.int32)
    y = index // sampled.shape[1]
    return np.array([(index - y * sampled.shape[1]) * step, y])


def _sheet(points: Indices, angle: float, image: Floats) -> tuple[Floats, Floats]:
    """The middle and size of the sheet that has ink at `points` (2, n), in an image of size `image`."""
    if points.size:
        level = np.sort(turn(-angle)[:2, :2] @ points)
        stray = len(level[0]) // 300
        first, last = level[:, stray], level[:, -1 - stray]
        if np.any(last - first < _FILLS * image):
            return turn(angle)[:2, :2] @ (first + last) / 2, (last - first + 1) * (1 + 2 * _MARGINS)
    return (image - 1) / 2, image


def _skew(points: Table, height: int, width: int) -> float:
    """The slope at which `points` on the lower edges of the ink line up best: that of rules and baselines."""
    best = 0.0
    half = points[:, ::2].copy()  # enough for the rough round
    for some, spacing, tries in (
        (half, _STEEPEST / 11, 11),
        (points, _STEEPEST / 55, 3),
        (points, _STEEPEST / 275, 3),
    ):
        slopes = sorted((best + spacing * at for at in range(-tries, tries + 1)), key=abs)
        pitch = max(1.0, spacing * width / 5)
        tables = np.zeros((len(slopes), height + 2 * width + 1), np.int32)
        pairs = [
            project(some, slope, width + pitch / 2, pitch, counts)
            for slope, counts in zip(slopes, tables, strict=True)
        ]
        best = slopes[pairs.index(max(pairs))]
    return best


def _lettering(marks: Marks, feet: Floats, height: float, unit: float) -> _Lettering:
    """What the print is like, if `feet` are the marks' lower ends on a sheet of this `height`."""
    nearest = np.full(len(marks), len(marks))
    np.minimum.at(nearest, *neighbours(marks, feet, unit))
    left = (nearest < len(marks)).nonzero()[0]
    right, tall = nearest[left], marks.height[left]
    rise = np.abs(tall - marks.height[right])
    even, ascends = rise <= 1, rise >= np.maximum(2, 0.15 * tall)
    digit = even & (marks.width[left] <= 0.9 * tall) & (marks.x1[right] - marks.x1[left] >= 0.65 * tall)
    low = (feet[left] > 0.78 * height) & (tall >= 13 * unit)
    rows = np.bincount((50 * feet[left][low] / height).astype(np.intp), (1.0 * digit - ascends)[low], 2)
    code_digits = float((rows[1:] + rows[:-1]).max())
    return _Lettering(left[even], code_digits, int(np.count_nonzero(ascends)))


def _writing_above_rules(profile: Floats, unit: float) -> float:
    """Above 0 if there is more ink on top of the rules than under them. `profile` is ink by row, 0 to 1."""
    near, far = max(2, round(5 * unit)), max(4, round(22 * unit))
    profile = np.pad(profile, far + 2)
    pair, total = profile[:-1] + profile[1:], profile.cumsum()
    rows = np.flatnonzero(pair > 0.3)
    is_peak = (pair[rows] > pair[rows - 1]) & (pair[rows] >= pair[rows + 1])
    rows = rows[is_peak & (pair[rows] > 2 * np.maximum(pair[rows - near], pair[rows + near]))]
    above, below = (
        total[rows - near - 1] - total[rows - far - 1],
        total[rows + far + 1] - total[rows + near + 1],
    )
    return float(8 * ((above - below) / (above + below + 0.04 * (far - near))).sum())
