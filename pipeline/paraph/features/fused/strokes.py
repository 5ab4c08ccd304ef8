"""The path of the pen: a signature's centre lines, free of its size and its tilt."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.features.fused.strokes_kernel import look_around, thin
from paraph.finding.levels import with_margin
from paraph.types import Pixels, Reals

#: Every signature is resampled to this diagonal, in pixels, so that the scanner's resolution has no part.
DIAGONAL = 460
#: How much of its lean, and of its elongation, a signature loses. The rest is the writer's habit.
LEVELLING = 0.5
SQUARING = 0.25
_MARGIN = 8
_FAINTEST = 50
#: A stroke ends at this share of the mean strength of the ink.
_EDGE = 0.65
#: A stroke's direction is that of the centre line within about this many pixels.
_REACH = 2.0
_FURTHEST = int(2 * _REACH)


@dataclass(frozen=True, slots=True)
class Strokes:
    """Points about a pixel apart along the centre lines."""

    #: (2, n): x and y from their centre, in units of their spread: the geometric mean of two deviations.
    points: Reals
    #: (n,) twice the stroke's angle in radians, so that a stroke and its reverse are alike.
    directions: Reals
    #: (n,) from 1 on a lone straight stroke to 0 where strokes cross.
    clarity: Reals
    #: (n,) the stroke's width, in the units of `points`.
    widths: Reals
    #: (n,) how far that is from the usual width, in units of its usual difference. Another pen changes the
    #: width and how much it varies, but not where the writer presses and lifts.
    swell: Reals
    #: (2, 3): the affine map from the mask's pixels to `points`.
    pose: Reals


def resample(ink: Pixels, scale: float | None = None) -> Pixels:
    """The ink at `scale` or else at the standard size, smoothed, with paper all round."""
    scale = scale or DIAGONAL / math.hypot(*ink.shape)
    size = max(1, round(ink.shape[1] * scale)), max(1, round(ink.shape[0] * scale))
    if scale < 0.8:
        ink = np.asarray(cv2.GaussianBlur(ink, (0, 0), 0.4 / scale), np.uint8)
    sized = with_margin(np.asarray(cv2.resize(ink, size), np.uint8), _MARGIN)
    return np.asarray(cv2.GaussianBlur(sized, (5, 5), 0.8), np.uint8)


def written(image: Pixels) -> Pixels:
    """1 within the strokes of a resampled image, whether they are faint or bold, and 0 elsewhere."""
    inked = cv2.threshold(image, _FAINTEST, 0, cv2.THRESH_TOZERO)[1]
    typical = cv2.sumElems(inked)[0] / max(cv2.countNonZero(inked), 1)
    return (image > int(max(_EDGE * typical, _FAINTEST))).view(np.uint8)


def trace(mask: Pixels) -> Strokes:
    """The centre lines of what is `written`. A blank mask gives one point."""
    width = mask.shape[1]
    lines = mask.flatten()
    corners = lines.view(np.bool_).nonzero()[0].astype(np.uint32) - np.uint32(width + 1)
    inked = corners[: thin(lines, np.uint32(width), corners, _removable())] + np.uint32(width + 1)
    if not len(inked):
        inked = np.array([_MARGIN * width + _MARGIN], np.uint32)

    points = np.array(np.divmod(inked, np.uint32(width))[::-1], np.float32)
    centre = points.sum(axis=1, keepdims=True) / len(inked)
    points -= centre
    warp = _standard_pose(points)
    (a, b), (c, d) = warp.tolist()
    # The moments xx, xy and yy under the same warp, as xx - yy, 2 xy and xx + yy.
    warped = [
        [a * a - c * c, 2 * (a * b - c * d), b * b - d * d],
        [2 * a * c, 2 * (a * d + b * c), 2 * b * d],
        [a * a + c * c, 2 * (a * b + c * d), b * b + d * d],
    ]
    offsets, moments = _neighbourhood()
    around = np.empty((len(offsets), len(inked)), np.float32)
    steps = (offsets @ (1, width)).astype(np.uint32)
    look_around(lines, inked - np.uint32(_FURTHEST * (width + 1)), steps, around)
    along, aslant, total = np.array(warped, np.float32) @ moments @ around
    clarity = np.minimum(np.sqrt(along * along + aslant * aslant) / (total + 1e-12), 1)
    depths = cv2.GaussianBlur(cv2.distanceTransform(mask, cv2.DIST_L2, 3), (5, 5), 1.4).take(inked)
    widths = np.maximum(depths, 0.1, dtype=np.float32) * np.float32(2 * math.sqrt(a * d - b * c))
    swell = widths / np.partition(widths, len(widths) // 2)[len(widths) // 2] - 1
    swell /= np.float32(abs(swell).sum() / len(swell) + 0.02)
    pose = np.hstack([warp, -warp @ centre])
    return Strokes(warp @ points, np.arctan2(aslant, along), clarity, widths, swell, pose)


def _standard_pose(points: Reals) -> Reals:
    """The (2, 2) matrix that levels centred `points` (2, n) and brings them to unit spread."""
    (xx, xy), (_, yy) = (points @ points.T / points.shape[1]).tolist()
    # No side counts as thinner than a twentieth of the other, so a ruled line keeps a sane size.
    least = 1 + (xx + yy) / 400
    xx, yy = xx + least, yy + least
    # This follows the long axis of a long signature, and fades out for a round one that has none.
    lean = LEVELLING * xy / (xx + yy)
    cos, sin = math.cos(lean), math.sin(lean)
    along = cos * cos * xx + 2 * cos * sin * xy + sin * sin * yy
    spreads = math.sqrt(along), math.sqrt(xx + yy - along)
    x, y = (spread**SQUARING * math.sqrt(math.prod(spreads)) ** (1 - SQUARING) for spread in spreads)
    return np.array([[cos / x, sin / x], [-sin / y, cos / y]], np.float32)


@cache
def _neighbourhood() -> tuple[NDArray[np.int64], Reals]:
    """Offsets (m, 2) from its corner, and what ink at each adds to the moments xx, xy and yy (3, m)."""
    side = range(-_FURTHEST, _FURTHEST + 1)
    x, y = np.array([(x, y) for y in side for x in side if math.hypot(x, y) <= 2.3 * _REACH]).T
    nearness = np.exp(-(x * x + y * y) / (2 * _REACH**2))
    return np.stack([x, y], axis=1) + _FURTHEST, np.array([x * x, x * y, y * y] * nearness, np.float32)


@cache
def _removable() -> NDArray[np.bool_]:
    """Guo and Hall's thinning rule (1989), by pass and by the neighbours' bits, clockwise from north."""
    around = np.arange(256) >> np.arange(8)[:, None] & 1 > 0
    sides, corners, next_sides = around[::2], around[1::2], np.roll(around[::2], -1, axis=0)
    pieces = (~sides & (corners | next_sides)).sum(axis=0)
    neighbours = np.minimum((sides | corners).sum(axis=0), (corners | next_sides).sum(axis=0))
    n, ne, e, se, s, sw, w, nw = around
    sheltered = np.array([(s | sw | ~nw) & w, (n | ne | ~se) & e])
    removable: NDArray[np.bool_] = (pieces == 1) & (neighbours >= 2) & (neighbours <= 3) & ~sheltered
    return removable
