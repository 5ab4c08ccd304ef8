"""Lay signatures' centre lines over a fixed one's, and measure how far apart they stay.

The fixed signature is drawn on a chart with a layer for each direction of stroke, so that any point finds
its partner in one look. A vote then finds a rough pose, whatever ink is missing or extra on either side, and
a few rounds of least squares make it exact. Further rounds may bend it a little, to undo a forger's warp.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.features.copies import overlay_kernel as loops
from paraph.features.copies.centrelines import DIRECTIONS, UNITS, Lines
from paraph.features.copies.overlay_kernel import COLUMNS, FOLD, LAYERS, POSE, ROWS
from paraph.types import Reals

#: Each round of fitting heeds the points within about this many pixels of a stroke.
_REACHES = (3.0, 3.0, 2.5, 2.0, 1.5, 1.0, 1.0)
#: A bump's standard deviation over the distance between bumps, and the least that it must move some point.
_BUMP_WIDTH, _LEAST_BUMP = 0.8, 0.3


class Bending(NamedTuple):
    """A smooth warp, as a grid of Gaussian bumps that each shift the points under them."""

    #: Between bumps, in pixels. It follows waves whose period is three or four times that.
    spacing: float
    #: In points that hold a bump at rest.
    stiffness: float
    reaches: tuple[float, ...]


def trial_poses(scales: Iterable[float], degrees: Iterable[float]) -> Reals:
    """(trials, 3): every scale with every turn, as cosine, sine and directions turned."""
    turns = np.radians(list(degrees))
    trials = [(s * np.cos(t), s * np.sin(t), t * DIRECTIONS / np.pi) for s in scales for t in turns]
    return np.array(trials, np.float32)


def spaced_points(lines: Lines, count: int) -> Lines:
    """`count` of the points, spread evenly along the strokes."""
    kept = np.empty(lines.shape[1], np.int64)
    spacing = 0.62 * lines.shape[1] / count
    while (found := loops.space_out(lines, spacing, kept)) > 1.05 * count:
        spacing *= max(1.04, (found / count) ** 0.7)
    return lines.take(kept[np.arange(count) * found // count], axis=1)


class Chart:
    """A fixed signature, whose strokes are taken to run on for `slack` pixels from each point.

    `moving` is always (signatures, 3, points), and `poses` (signatures, 6).
    """

    def __init__(self, lines: Lines, slack: float) -> None:
        self._lines, self._slack = lines, slack
        self._partners = np.zeros((LAYERS, COLUMNS, ROWS), np.int16)
        self._votes = np.zeros(LAYERS * COLUMNS * FOLD + ROWS, np.uint8)
        loops.draw(lines, slack + 1.5, np.zeros(self._partners.shape, np.uint8), self._partners, self._votes)

    def vote(self, moving: Lines, trials: Reals) -> tuple[Reals, NDArray[np.int64]]:
        """Each signature's best rough pose, and its votes."""
        poses, support = np.zeros((len(moving), POSE), np.float32), np.zeros(len(moving), np.int64)
        loops.vote(moving, self._votes, trials, poses, support)
        return poses, support

    def fit(self, moving: Lines, poses: Reals) -> Reals:
        """Refine `poses` in place, and return each point's distance from the fixed strokes, in pixels."""
        gaps, terms, bends = _room_for(moving)
        for reach in _REACHES:
            self._measure(moving, poses, bends, reach, gaps, terms)
            loops.improve(terms, poses)
        return gaps

    def bend(self, moving: Lines, poses: Reals, bending: Bending) -> Reals:
        """As `fit`, from fitted `poses`, but each signature may also bend."""
        gaps, terms, bends = _room_for(moving)
        bumps = _bumps(moving, bending.spacing)
        heights = np.zeros((len(moving), 2, bumps.shape[1]), np.float32)
        for reach in bending.reaches:
            self._measure(moving, poses, bends, reach, gaps, terms)
            loops.improve(terms, poses)
            loops.bend(terms, bumps, bending.stiffness, heights, bends)
        return gaps

    def _measure(
        self, moving: Lines, poses: Reals, bends: Reals, reach: float, gaps: Reals, terms: Reals
    ) -> None:
        loops.measure(moving, poses, bends, self._lines, self._partners, self._slack, reach, gaps, terms)


def _room_for(moving: Lines) -> tuple[Reals, Reals, Reals]:
    """Zeros for the points' gaps, their terms of least squares, and how far they are bent in x and y."""
    count, _, points = moving.shape
    gaps, terms, bends = (np.zeros((count, *rows, points), np.float32) for rows in ((), (POSE + 1,), (2,)))
    return gaps, terms, bends


def _bumps(moving: Lines, spacing: float) -> Reals:
    """(signatures, bumps, points): each bump's shape at each point. The grid is the same for all."""
    profiles = []
    for places in (moving[:, axis] / np.float32(UNITS * spacing) for axis in (0, 1)):
        centres = np.arange(np.floor(places.min()), places.max() + 1, dtype=np.float32)
        distances = np.minimum(
            abs(places[:, None] - centres[:, None]) / _BUMP_WIDTH, 4
        )  # no subnormal floats
        profiles.append(np.exp(-(distances**2) / 2))
    bumps = (profiles[0][:, :, None] * profiles[1][:, None]).reshape(len(moving), -1, moving.shape[2])
    is_near = bumps.max(axis=2, keepdims=True) > _LEAST_BUMP
    return np.ascontiguousarray((bumps * is_near)[:, is_near.any(axis=(0, 2))])
