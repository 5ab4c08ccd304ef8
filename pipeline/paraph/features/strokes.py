"""The path of the pen: a signature's centre lines, free of its size and its tilt."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.features.strokes_kernel import Indices, Reals, thin, weigh_neighbours
from paraph.types import Pixels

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


@dataclass(frozen=True, slots=True)
class Strokes:
    """Points about a pixel apart along the centre lines."""

    #: (n, 2) as x, y from their centre, in units of their spread: the geometric mean of two deviations.
    points: Reals
    #: (n,) twice the stroke's angle in radians, so that a stroke and its reverse are alike.
    directions: Reals
    #: (n,) from 1 on a lone straight stroke to 0 where strokes cross.
    clarity: Reals
    #: (n,) the stroke's width, in the units of `points`.
    widths: Reals


def resample(ink: Pixels, scale: float | None = None) -> Pixels:
    """The ink at `scale` or else at the standard size, smoothed, with paper all round."""
    scale = scale or DIAGONAL / math.hypot(*ink.shape)
    size = max(1, round(ink.shape[1] * scale)), max(1, round(ink.shape[0] * scale))
    if scale < 0.8:
        ink = np.asarray(cv2.GaussianBlur(ink, (0, 0), 0.4 / scale), np.uint8)
    sized = cv2.copyMakeBorder(cv2.resize(ink, size), _MARGIN, _MARGIN, _MARGIN, _MARGIN, cv2.BORDER_CONSTANT)
    return np.asarray(cv2.GaussianBlur(sized, (5, 5), 0.8), np.uint8)


def written(image: Pixels) -> Pixels:
    """1 within the strokes of a resampled image, whether they are faint or bold, and 0 elsewhere."""
    typical = cv2.mean(image, (image > _FAINTEST).view(np.uint8))[0]
    return (image > max(_EDGE * typical, _FAINTEST)).view(np.uint8)


def trace(mask: Pixels) -> Strokes:
    """The centre lines of what is `written`. A blank mask gives one point."""
    width = mask.shape[1]
    lines = mask.flatten()
    inked = np.flatnonzero(lines.view(np.bool_))
    inked = inked[: thin(lines, width, inked, _removable(), np.empty_like(inked))]
    if not len(inked):
        inked = np.array([_MARGIN * width + _MARGIN])

    offsets, weights = _neighbourhood()
    moments = np.zeros((len(inked), 3), np.float32)
    weigh_neighbours(lines, inked, offsets @ (1, width), weights, moments)

    points = np.stack(np.divmod(inked, width)[::-1], axis=1).astype(np.float32)
    points -= points.mean(axis=0)
    (a, b), (c, d) = warp = _standard_pose(points)
    # The moments xx, xy and yy under the same warp, as xx - yy, 2 xy and xx + yy.
    xx, xy, yy = np.array(
        [[a * a, 2 * a * b, b * b], [a * c, a * d + b * c, b * d], [c * c, 2 * c * d, d * d]]
    )
    along, aslant, total = np.array([xx - yy, 2 * xy, xx + yy]) @ moments.T
    clarity = np.minimum(np.hypot(along, aslant) / (total + 1e-12), 1)
    depths = cv2.GaussianBlur(cv2.distanceTransform(mask, cv2.DIST_L2, 3), (5, 5), 1.4).ravel()[inked]
    widths = 2 * np.maximum(depths, 0.1) * np.sqrt(a * d - b * c)
    return Strokes(points @ warp.T, np.arctan2(aslant, along), clarity, widths)


def _standard_pose(points: Reals) -> Reals:
    """The (2, 2) matrix that levels centred `points` and brings them to unit spread."""
    scatter = points.T @ points / len(points)
    # No side counts as thinner than a twentieth of the other, so a ruled line keeps a sane size.
    scatter += np.eye(2, dtype=np.float32) * (1 + np.trace(scatter) / 400)
    # This follows the long axis of a long signature, and fades out for a round one that has none.
    lean = LEVELLING * scatter[0, 1] / np.trace(scatter)
    turn = np.array([[math.cos(lean), math.sin(lean)], [-math.sin(lean), math.cos(lean)]])
    spreads = np.sqrt(np.diag(turn @ scatter @ turn.T))
    units = spreads**SQUARING * math.sqrt(spreads.prod()) ** (1 - SQUARING)
    return np.asarray(turn / units[:, None], np.float32)


@cache
def _neighbourhood() -> tuple[Indices, Reals]:
    """Offsets (m, 2) around a pixel, and what ink at each adds to the moments xx, xy and yy (m, 3)."""
    side = range(-int(2 * _REACH), int(2 * _REACH) + 1)
    x, y = np.array([(x, y) for y in side for x in side if math.hypot(x, y) <= 2.3 * _REACH]).T
    nearness = np.exp(-(x * x + y * y) / (2 * _REACH**2))
    return np.stack([x, y], axis=1), (np.stack([x * x, x * y, y * y], axis=1) * nearness[:, None]).astype("f")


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
