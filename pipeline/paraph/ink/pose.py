"""How a printed page lies in its image: its skew, its extent and which way is up."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from paraph.ink.lettering import neighbours
from paraph.ink.marks import Indices, Marks
from paraph.ink.view import shift, turn
from paraph.types import Floats, Pixels

_STEEPEST = math.tan(math.radians(10))
#: Columns of a page that are sampled.
_COLUMNS = 230
#: The margins of a cheque around its print, as shares of the print's width and height.
_MARGINS = np.array([0.03, 0.07])
#: Print that fills this much of the image both ways shows that the image is the sheet.
_FILLS = 0.76
#: Signs of being upside down must outweigh the others by this much, since most pages are upright.
_BENEFIT_OF_DOUBT = 3
#: The width of a usual cheque at 200 dpi.
_USUAL_WIDTH = 1400
#: A six-inch cheque at 85 dpi.
COARSEST_WIDTH = 510
#: A printed page has this many aligned glyphs, this many pixels tall.
FEWEST_GLYPHS, _CRUMB = 14, 7


@dataclass(frozen=True, slots=True)
class Pose:
    """A sheet of paper in an image, in that image's pixels."""

    middle: tuple[float, float]
    width: float
    height: float
    #: Clockwise from upright, in radians.
    angle: float
    #: Whether it has more glyphs in line than the crumbs of a signature form by chance.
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
    #: Signs that this way is up: the code line is at the bottom, and letters rise more often than they hang.
    signs: float


def pose_of(ink: Pixels, marks: Marks) -> Pose:
    step = max(1, ink.shape[1] // _COLUMNS)
    sampled = np.ascontiguousarray(ink[:, ::step]) > 0
    y, x = np.divmod(np.flatnonzero(sampled[:-1] > sampled[1:]), sampled.shape[1])
    few = slice(None, None, 1 + len(y) // 5000)
    slope = _skew(x[few] * step, y[few], ink.shape[1])
    angle = math.atan(slope)

    size = np.array(ink.shape[::-1], float)
    middle = (size - 1) / 2
    if len(y):
        level = turn(-angle)[:2, :2] @ np.array([x[few] * step, y[few]])
        level.sort()
        stray = len(level[0]) // 300
        first, last = level[:, stray], level[:, -1 - stray]
        if np.any(last - first < _FILLS * size):
            size, middle = (last - first + 1) * (1 + 2 * _MARGINS), turn(angle)[:2, :2] @ (first + last) / 2

    drop = middle[1] - size[1] / 2 + slope * ((marks.x0 + marks.x1) / 2 - middle[0])
    unit = size[0] / _USUAL_WIDTH
    upright = _lettering(marks, marks.y1 - drop, size[1], unit)
    inverted = _lettering(marks, size[1] - (marks.y0 - drop), size[1], unit)
    y, x = np.divmod(np.flatnonzero(sampled), sampled.shape[1])
    profile = np.bincount((y - slope * step * x + ink.shape[1]).astype(np.intp)) * (step / size[0])
    signs = upright.signs - inverted.signs + _writing_above_rules(profile, unit)
    if signs < -_BENEFIT_OF_DOUBT:
        angle, upright = angle + math.pi, inverted
    # The crumbs of a pencil stroke line up too, but only the glyphs of a coarse page are as small.
    glyphs = upright.glyphs
    is_coarse = size[0] < COARSEST_WIDTH and size[0] > 1.8 * size[1]
    count = len(glyphs) if is_coarse else np.count_nonzero(marks.height[glyphs] >= _CRUMB)
    is_printed = bool(count >= FEWEST_GLYPHS)
    return Pose((middle[0], middle[1]), size[0], size[1], angle, is_printed, upright.code_digits)


def _skew(x: np.ndarray, y: np.ndarray, width: int) -> float:
    """The slope at which points on the lower edges of the ink line up best: that of rules and baselines."""
    across, down = x.astype(np.float32), (y + width).astype(np.float32)
    best = 0.0
    for spacing, tries in ((_STEEPEST / 11, 11), (_STEEPEST / 55, 3), (_STEEPEST / 275, 3)):
        slopes = np.array(sorted(best + spacing * np.arange(-tries, tries + 1), key=abs), np.float32)
        rows = (down - slopes[:, None] * across) * np.float32(1 / max(1, spacing * width / 5)) + 0.5
        counts = (np.bincount(row) for row in rows.astype(np.intp))
        best = float(slopes[np.argmax([count @ count for count in counts])])
    return best


def _lettering(marks: Marks, feet: Floats, height: float, unit: float) -> _Lettering:
    """What the print is like, if `feet` are the marks' lower ends on a sheet of this `height`."""
    left, right = neighbours(marks, feet, unit)
    left, once = np.unique(left, return_index=True)
    right, tall = right[once], marks.height[left]
    rise = np.abs(tall - marks.height[right])
    even, ascends = rise <= 1, rise >= np.maximum(2, 0.15 * tall)
    digit = even & (marks.width[left] <= 0.9 * tall) & (marks.x1[right] - marks.x1[left] >= 0.65 * tall)
    low = (feet[left] > 0.78 * height) & (tall >= 13 * unit)
    rows = np.bincount((50 * feet[left][low] / height).astype(np.intp), (1.0 * digit - ascends)[low], 2)
    code_digits = float((rows[1:] + rows[:-1]).max())
    return _Lettering(left[even], code_digits, code_digits + np.count_nonzero(ascends))


def _writing_above_rules(profile: Floats, unit: float) -> float:
    """Above 0 if there is more ink on top of the rules than under them. `profile` is each row's share of ink."""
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
