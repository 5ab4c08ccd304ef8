"""Tell a copy of one writing from another writing by the same hand.

No one signs twice alike, so the centre lines of two writings cannot be laid on each other, and those of a
copy can, even once it is stretched, sheared or gently warped. A small sketch of them, stored with each item,
rules out most pairs without their ink.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.features.copies.centrelines import DIRECTIONS, UNITS, Lines, centre_lines, pen_width
from paraph.features.copies.compare_kernel import HALF_PIXEL, unpack
from paraph.features.copies.overlay import Bending, Chart, spaced_points, trial_poses
from paraph.finding.signature import Ink
from paraph.types import Floats

#: Raised whenever the same inks could give another outcome, so that stored items are searched again.
SEARCH_VERSION = 2
_SKETCH_POINTS = 85
#: The bytes in a sketch.
SKETCH_SIZE = 3 * _SKETCH_POINTS
MOST_CANDIDATES = 3
#: Two signatures are one writing when their `Comparison` reaches both of these, or by bending.
LEAST_AGREEMENT, LEAST_COVER = 0.26, 0.78

# Ink with fewer points of centre line is a blot, and has no shape to compare.
_FEWEST_POINTS = 100
_AS_THEY_LIE = trial_poses([1.0], [0])
_NEAR_POSES = trial_poses(1.08 ** np.arange(-2, 3), [-6, 0, 6])
_ALL_POSES = trial_poses(1.05 ** np.arange(-7, 8), range(-12, 13, 3))

# Each step of the search hands on so many sketches, and one in so many more.
_SEARCHED, _SEARCHED_ONE_IN = 32, 40
_FITTED, _FITTED_ONE_IN = 6, 12
# Slacks and gaps are in the pixels of `centre_lines`.
_SKETCH_SLACK, _SKETCH_GAP = 7.0, 1.0
# Only a sketch that has this share within this gap is bent.
_LEAST_NEAR, _NEAR_GAP = 0.58, 2.0
_SKETCH_BENDING = Bending(25.0, 0.5, (3.0, 2.5, 2.0, 1.5, 1.5))
# A sketch of n stretches is a candidate if this share of it coincides, and `_SKETCH_ALLOWANCE` / n more.
_LEAST_SKETCH_SHARE, _SKETCH_ALLOWANCE = 0.49, 3.0

_SLACK, _GAP, _COVER_GAP = 2.0, 0.3, 1.5
# Points lie on one stretch when they fall in the same band of this many directions and pixels.
_STRETCH_DIRECTIONS, _STRETCH_WIDTH = 4, 8
_SHORTEST_STRETCH = 3  # points
# A signature of this many stretches is so plain that a hand repeats it exactly. A usual one has 65.
_PLAINEST = 7.5


class _Bent(NamedTuple):
    """A way to bend, and what then makes a copy: the `least` share within `gap`, and `allowance` / n more.

    n counts the stretches. The fewer a signature has, the closer any two of one hand can be bent.
    """

    bending: Bending
    gap: float
    least: float
    allowance: float


_REACHES = (3.0, 3.0, 2.5, 2.0, 1.5, 1.0, 0.7, 0.5, 0.5)
#: The stiff way suits plain signatures, and the supple one follows shorter waves.
_STIFF = _Bent(Bending(20.0, 3.0, _REACHES), 0.4, 0.48, 12.0)
_SUPPLE = _Bent(Bending(16.0, 1.4, _REACHES), 0.5, 0.73, 6.0)
#: A pair that falls further short of the stiff way's mark is not worth the supple one's time.
_HOPELESS = -0.2


class Comparison(NamedTuple):
    #: The share of their detail that coincides exactly, discounted for plain signatures.
    agreement: float
    #: The most of either that lies near the other. Print left on both agrees well, but covers little.
    cover: float
    #: Once one is bent, how much more of it coincides than a hand can repeat. -1 where it was not tried.
    excess: float = -1.0

    @property
    def is_same_writing(self) -> bool:
        return (self.agreement >= LEAST_AGREEMENT and self.cover >= LEAST_COVER) or self.excess >= 0


def sketch(ink: Ink) -> NDArray[np.int8]:
    """(`SKETCH_SIZE`,): points along the strokes, each with 10 bits of x, 9 of y and 5 of direction."""
    lines = centre_lines(ink.pixels)
    if lines.shape[1] < _FEWEST_POINTS:
        return np.zeros(SKETCH_SIZE, np.int8)
    points = spaced_points(lines, _SKETCH_POINTS)
    x, y = ((points[:2] + HALF_PIXEL // 2) // HALF_PIXEL).clip([[-512], [-256]], [[511], [255]])
    return np.concatenate([x >> 2, y >> 1, (x & 3) << 6 | (y & 1) << 5 | points[2]]).astype(np.int8)


def _unpack(sketches: NDArray[np.int8]) -> Lines:
    packed = sketches.reshape(-1, 3, _SKETCH_POINTS).copy()  # one compiled form, however they were stored
    lines = np.empty(packed.shape, np.int16)
    unpack(packed, lines)
    return lines


def candidates(sketch: NDArray[np.int8], earlier: NDArray[np.int8]) -> list[int]:
    """The rows of `earlier`, (n, `SKETCH_SIZE`), that may show the same writing: up to 3, best first."""
    if not len(earlier) or not sketch.any():
        return []
    chart, others = Chart(_unpack(sketch)[0], _SKETCH_SLACK), _unpack(earlier)
    rows = np.flatnonzero(earlier.any(axis=1))
    if len(rows) > _SEARCHED:
        _, support = chart.vote(others, _AS_THEY_LIE)
        rows = rows[_best(support[rows], _SEARCHED + len(rows) // _SEARCHED_ONE_IN)]
    poses, support = chart.vote(others[rows], _NEAR_POSES)
    fitted = _best(support, _FITTED + len(rows) // _FITTED_ONE_IN)
    rows, poses = rows[fitted], poses[fitted]
    near = (chart.fit(others[rows], poses) < _NEAR_GAP).mean(axis=1)
    closest = [index for index in _best(near, MOST_CANDIDATES) if near[index] >= _LEAST_NEAR]
    if not closest:
        return []
    rows, poses = rows[closest], poses[closest]
    shares = (chart.bend(others[rows], poses, _SKETCH_BENDING) < _SKETCH_GAP).mean(axis=1)
    return [
        int(rows[index])
        for index in np.argsort(-shares, kind="stable")
        if shares[index] >= _LEAST_SKETCH_SHARE + _SKETCH_ALLOWANCE / _weights(others[rows[index]]).sum()
    ]


def _best(support: NDArray[np.int64] | Floats, count: int) -> NDArray[np.intp]:
    """The places of the `count` highest, in their own order. Ties go to the earliest."""
    return np.sort(np.argsort(-support, kind="stable")[:count])


def same_writing(a: Ink, b: Ink) -> bool:
    """Whether both show one act of signing, however it was placed, sized, warped, printed and scanned."""
    return compare(a, b).is_same_writing


def compare(a: Ink, b: Ink) -> Comparison:
    """How closely each can be laid on the other. Their order does not matter."""
    pen = max(pen_width(a.pixels), pen_width(b.pixels))
    first, second = centre_lines(a.pixels, pen), centre_lines(b.pixels, pen)
    if min(first.shape[1], second.shape[1]) < _FEWEST_POINTS:
        return Comparison(0.0, 0.0)
    there, back = _Overlay(first, second), _Overlay(second, first)
    closer = max(there, back, key=lambda one: (one.cover, one.agreement))
    unbent = Comparison((there.agreement + back.agreement) / 2, closer.cover)
    if unbent.is_same_writing:
        return unbent
    detail = (there.detail + back.detail) / 2
    excess = closer.excess(_STIFF, detail)
    if _HOPELESS < excess < 0:
        excess = max(excess, closer.excess(_SUPPLE, detail))
    return unbent._replace(excess=excess)


class _Overlay:
    """One signature laid over another."""

    def __init__(self, moving: Lines, fixed: Lines) -> None:
        self._moving, self._chart = moving[None], Chart(fixed, _SLACK)
        self._poses, _ = self._chart.vote(self._moving, _ALL_POSES)
        gaps, weights = self._chart.fit(self._moving, self._poses)[0], _weights(moving)
        self.detail = float(weights.sum())
        trust = max(0, 1 - np.sqrt(_PLAINEST / self.detail))
        self.agreement = float(trust * weights[gaps < _GAP].sum() / self.detail)
        self.cover = float(np.mean(gaps < _COVER_GAP))

    def excess(self, way: _Bent, detail: float) -> float:
        gaps = self._chart.bend(self._moving, self._poses.copy(), way.bending)
        return float(np.mean(gaps < way.gap)) - way.least - way.allowance / detail


def _weights(lines: Lines) -> Floats:
    """The points of one straight stretch share a weight of about 1, since any two rulers coincide."""
    directions = lines[2] // _STRETCH_DIRECTIONS
    angles = ((directions + 0.5) * _STRETCH_DIRECTIONS - 0.5) * np.pi / DIRECTIONS
    offsets = (lines[0] * np.cos(angles) + lines[1] * np.sin(angles)) // (_STRETCH_WIDTH * UNITS)
    stretches: NDArray[np.int64] = (offsets - offsets.min()).astype(int) * DIRECTIONS + directions
    return 1 / (np.bincount(stretches).take(stretches) + _SHORTEST_STRETCH)
