"""Tell a copy of one writing from another writing by the same hand.

No one signs twice alike, so the centre lines of two writings cannot be laid on each other, and those of a
copy can. A small sketch of them, stored with each item, rules out nearly all pairs without their ink.
"""

import numpy as np
from numpy.typing import NDArray

from paraph.features.centrelines import DIRECTIONS, UNITS, Lines, centre_lines
from paraph.features.overlay import Chart, spaced_points, trial_poses
from paraph.ink.signature import Ink

_SKETCH_POINTS = 85
#: The bytes in a sketch.
SKETCH_SIZE = 3 * _SKETCH_POINTS
MOST_CANDIDATES = 3

#: Ink with fewer points of centre line is a blot, and has no shape to compare.
_FEWEST_POINTS = 100
_AS_THEY_LIE = trial_poses([1.0], [0])
_NEAR_POSES = trial_poses(1.08 ** np.arange(-2, 3), [-5, 0, 5])
_ALL_POSES = trial_poses(1.05 ** np.arange(-7, 8), range(-12, 13, 3))

_SHORTLIST, _SHORTLIST_SHARE = 16, 0.02
_SKETCH_SLACK, _SKETCH_GAP, _SKETCH_AGREEMENT = 5.0, 0.6, 0.42
_SLACK, _GAP = 2.0, 0.5
SAME_WRITING = 0.6


def sketch(ink: Ink) -> NDArray[np.int8]:
    """(`SKETCH_SIZE`,): points along the strokes, each with 10 bits of x, 9 of y and 5 of direction."""
    lines = centre_lines(ink.pixels)
    if lines.shape[1] < _FEWEST_POINTS:
        return np.zeros(SKETCH_SIZE, np.int8)
    points = spaced_points(lines, _SKETCH_POINTS)
    x, y = ((points[:2] + UNITS // 4) // (UNITS // 2)).clip([[-512], [-256]], [[511], [255]])
    return np.concatenate([x >> 2, y >> 1, (x & 3) << 6 | (y & 1) << 5 | points[2]]).astype(np.int8)


def _unpack(sketches: NDArray[np.int8]) -> Lines:
    lines = sketches.reshape(-1, 3, _SKETCH_POINTS).astype(np.int16, order="C")
    x, y, rest = lines.transpose(1, 0, 2)
    x[:] = (x << 2 | rest >> 6 & 3) * (UNITS // 2)
    y[:] = (y << 1 | rest >> 5 & 1) * (UNITS // 2)
    rest &= DIRECTIONS - 1
    return lines


def candidates(sketch: NDArray[np.int8], earlier: NDArray[np.int8]) -> list[int]:
    """The rows of `earlier`, (n, `SKETCH_SIZE`), that may show the same writing: at most three, best first."""
    if not len(earlier) or not sketch.any():
        return []
    chart, others = Chart(_unpack(sketch)[0], _SKETCH_SLACK), _unpack(earlier)
    rows = np.flatnonzero(earlier.any(axis=1))
    room = _SHORTLIST + int(_SHORTLIST_SHARE * len(rows))
    if len(rows) > room:
        _, support = chart.vote(others, _AS_THEY_LIE)
        rows = np.sort(rows[np.argsort(-support[rows], kind="stable")[:room]])
    others = others[rows]
    poses, _ = chart.vote(others, _NEAR_POSES)
    shares = (chart.fit(others, poses) < _SKETCH_GAP).mean(axis=1)
    best = np.argsort(-shares, kind="stable")[:MOST_CANDIDATES]
    return [int(rows[index]) for index in best if shares[index] >= _SKETCH_AGREEMENT]


def same_writing(a: Ink, b: Ink) -> bool:
    """Whether both show one act of signing, however it was placed, sized, printed and scanned."""
    return agreement(a, b) >= SAME_WRITING


def agreement(a: Ink, b: Ink) -> float:
    """The share of their centre lines that coincide, from 0 to 1. The order of the two does not matter."""
    first, second = centre_lines(a.pixels), centre_lines(b.pixels)
    if min(first.shape[1], second.shape[1]) < _FEWEST_POINTS:
        return 0.0
    return (_covered(first, second) + _covered(second, first)) / 2


def _covered(moving: Lines, fixed: Lines) -> float:
    chart = Chart(fixed, _SLACK)
    poses, _ = chart.vote(moving[None], _ALL_POSES)
    return float((chart.fit(moving[None], poses) < _GAP).mean())
