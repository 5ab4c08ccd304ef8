"""Lay signatures' centre lines over a fixed one's, and measure how far apart they stay.

The fixed signature is drawn on a chart with a layer for each direction of stroke, so that any point finds
its partner in one look. A vote then finds a rough pose, whatever ink is missing or extra on either side, and
a few rounds of least squares make it exact.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from paraph.features.copies import overlay_kernel as loops
from paraph.features.copies.centrelines import DIRECTIONS, Lines
from paraph.features.copies.overlay_kernel import COLUMNS, FOLD, LAYERS, POSE, ROWS
from paraph.types import Reals

#: Each round of fitting heeds the points within about this many pixels of a stroke.
_REACHES = (3.0, 2.5, 2.0, 1.5, 1.0, 1.0)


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
        count, _, points = moving.shape
        gaps, terms = np.empty((count, points), np.float32), np.empty((count, POSE + 1, points), np.float32)
        for reach in _REACHES:
            loops.measure(moving, poses, self._lines, self._partners, self._slack, reach, gaps, terms)
            loops.improve(terms, poses)
        return gaps
