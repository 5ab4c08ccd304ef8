"""The loops that lay centre lines over one another. `overlay.py` explains the steps and the arrays."""

import math

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.features.copies.centrelines import DIRECTIONS, UNITS, Lines
from paraph.types import Reals

CELL = 3  # pixels
LAYERS, COLUMNS, ROWS = 12, 128, 96
#: For voting, the chart's rows are folded onto this many, so that a point's shifts are one run of memory.
FOLD = 32
SHIFTS = 16 * FOLD
#: A pose maps x, y to (COS + STRETCH) x + (SHEAR - SIN) y + LEFT, (SHEAR + SIN) x + (COS - STRETCH) y + TOP.
COS, SIN, LEFT, TOP, STRETCH, SHEAR = range(6)
POSE = 6

_VOTERS, _MOST_VOTES = 42, 6  # their product fits a byte
_REACH_ACROSS, _REACH_ASKEW = 3.5, 5.0  # pixels and directions, within which a point draws votes
_MOST_DISTORTION = 0.12  # a stretch or a shear of twice this
_SWEEPS = 3
_NO_PARTNER = 99.0  # pixels
# Unit vectors across a stroke, for half steps of direction around the whole circle.
_ANGLES = np.arange(4 * DIRECTIONS) * np.pi / (2 * DIRECTIONS)
_COSINES, _SINES = np.cos(_ANGLES), np.sin(_ANGLES)


@kernel
def space_out(lines: Lines, spacing: float, kept: NDArray[np.int64]) -> int:
    """Fill `kept` with the indices of points at least `spacing` pixels apart, and return their number."""
    count = 0
    for index in range(lines.shape[1]):
        for other in range(count - 1, -1, -1):
            dx, dy = lines[0, kept[other]] - lines[0, index], lines[1, kept[other]] - lines[1, index]
            if dx * dx + dy * dy < (spacing * UNITS) ** 2:
                break
        else:
            kept[count] = index
            count += 1
    return count


@kernel
def draw(
    lines: Lines,
    reach_along: float,
    nearness: NDArray[np.uint8],
    partners: NDArray[np.int16],
    votes: NDArray[np.uint8],
) -> None:
    """Note in each cell of the chart its nearest point, counted from 1, and the votes that it is worth."""
    for index in range(lines.shape[1]):
        x, y, direction = lines[0, index] / UNITS, lines[1, index] / UNITS, lines[2, index]
        cos, sin = _COSINES[2 * direction], _SINES[2 * direction]
        column, row = int(x / CELL + COLUMNS / 2), int(y / CELL + ROWS / 2)
        first_layer = math.floor(direction * LAYERS / DIRECTIONS - 1.5)
        for turned in range(first_layer, first_layer + 4):
            askew = ((turned + 0.5) * DIRECTIONS / LAYERS - direction) / _REACH_ASKEW
            layer = turned % LAYERS
            for i in range(max(column - 2, 0), min(column + 3, COLUMNS)):
                for j in range(max(row - 2, 0), min(row + 3, ROWS)):
                    dx, dy = (i + 0.5 - COLUMNS / 2) * CELL - x, (j + 0.5 - ROWS / 2) * CELL - y
                    across, along = (dx * cos + dy * sin) / _REACH_ACROSS, (dy * cos - dx * sin) / reach_along
                    distance = across * across + along * along + askew * askew
                    near = int(255 / (1 + distance))
                    if near > nearness[layer, i, j]:
                        nearness[layer, i, j], partners[layer, i, j] = near, index + 1
                        at = (layer * COLUMNS + i) * FOLD + j
                        votes[at] = max(votes[at], int(_MOST_VOTES + 0.9 - 5 * distance))


@kernel
def vote(
    moving: Lines, votes: NDArray[np.uint8], trials: Reals, poses: Reals, support: NDArray[np.int64]
) -> None:
    """For each of `moving`, find the trial scale and turn, and the shift, that stand out most in votes."""
    counts = np.empty(SHIFTS, np.uint8)
    for item in range(len(moving)):
        for trial in range(len(trials)):
            cos, sin, turn = trials[trial, 0], trials[trial, 1], trials[trial, 2]
            for shift in range(SHIFTS):
                counts[shift] = 0
            for voter in range(_VOTERS):
                index = voter * moving.shape[2] // _VOTERS
                x, y = moving[item, 0, index] / (UNITS * CELL), moving[item, 1, index] / (UNITS * CELL)
                layer = int((moving[item, 2, index] + turn) * (LAYERS / DIRECTIONS) + LAYERS) % LAYERS
                column, row = int(cos * x - sin * y + COLUMNS / 2), int(sin * x + cos * y + ROWS / 2)
                first = (layer * COLUMNS + column) * FOLD + row - SHIFTS // 2 - FOLD // 2
                start = np.uint64(min(max(first, 0), len(votes) - SHIFTS))  # unsigned indices vectorise
                for shift in range(SHIFTS):
                    counts[shift] += votes[start + np.uint64(shift)]
            most = np.uint8(0)
            for shift in range(SHIFTS):
                most = max(most, counts[shift])
            if most > support[item]:
                support[item] = most
                best = 0
                while counts[best] < most:
                    best += 1
                poses[item, COS], poses[item, SIN] = cos, sin
                poses[item, LEFT] = (best // FOLD - SHIFTS // FOLD // 2) * CELL
                poses[item, TOP] = (best % FOLD - FOLD // 2) * CELL


@kernel
def measure(
    moving: Lines,
    poses: Reals,
    bends: Reals,
    fixed: Lines,
    partners: NDArray[np.int16],
    slack: float,
    reach: float,
    gaps: Reals,
    terms: Reals,
) -> None:
    """Each posed and bent point's distance from its partner's stroke, and its row of the next fit.

    A stroke is taken to run on for `slack` pixels from a point. Gaps over `reach` pixels weigh little.
    """
    for item in range(len(moving)):
        pose = poses[item]
        turn = round(math.atan2(pose[SIN], pose[COS]) * DIRECTIONS / math.pi)
        for index in range(moving.shape[2]):
            x, y = moving[item, 0, index] / UNITS, moving[item, 1, index] / UNITS
            u = (pose[COS] + pose[STRETCH]) * x + (pose[SHEAR] - pose[SIN]) * y + pose[LEFT]
            v = (pose[SHEAR] + pose[SIN]) * x + (pose[COS] - pose[STRETCH]) * y + pose[TOP]
            u, v = u + bends[item, 0, index], v + bends[item, 1, index]
            direction = (moving[item, 2, index] + turn) % DIRECTIONS
            column = min(max(int(u / CELL + COLUMNS / 2), 0), COLUMNS - 1)
            row = min(max(int(v / CELL + ROWS / 2), 0), ROWS - 1)
            partner = partners[direction * LAYERS // DIRECTIONS, column, row] - 1
            # Measured across the mean of both directions, two points of one arc have no gap.
            bend = (fixed[2, partner] - direction + DIRECTIONS // 2) % DIRECTIONS - DIRECTIONS // 2
            cos, sin = _COSINES[2 * direction + bend], _SINES[2 * direction + bend]
            dx, dy = fixed[0, partner] / UNITS - u, fixed[1, partner] / UNITS - v
            across, beyond = dx * cos + dy * sin, max(0.0, abs(dy * cos - dx * sin) - slack)
            gap = math.sqrt(across * across + beyond * beyond) if partner >= 0 else _NO_PARTNER
            gaps[item, index] = gap
            weight = 1 / (1 + (gap / reach) ** 2)
            cos, sin = cos * weight, sin * weight
            terms[item, COS, index], terms[item, SIN, index] = x * cos + y * sin, x * sin - y * cos
            terms[item, LEFT, index], terms[item, TOP, index] = cos, sin
            terms[item, STRETCH, index], terms[item, SHEAR, index] = x * cos - y * sin, y * cos + x * sin
            terms[item, POSE, index] = across * weight


@kernel
def improve(terms: Reals, poses: Reals) -> None:
    """Move each pose towards its least-squares fit, a parameter at a time, so as to bound distortion."""
    for item in range(len(poses)):
        gaps = terms[item, POSE]
        for sweep in range(_SWEEPS * POSE):
            parameter = sweep % POSE
            slopes = terms[item, parameter]
            pull, stiffness = np.float32(0), np.float32(1)
            for index in range(len(gaps)):
                pull += slopes[index] * gaps[index]
                stiffness += slopes[index] * slopes[index]
            value = poses[item, parameter] + pull / stiffness
            if parameter >= STRETCH:
                value = min(max(value, -_MOST_DISTORTION), _MOST_DISTORTION)
            step = np.float32(value - poses[item, parameter])
            poses[item, parameter] = value
            for index in range(len(gaps)):
                gaps[index] -= step * slopes[index]


@kernel
def bend(terms: Reals, bumps: Reals, stiffness: float, heights: Reals, bends: Reals) -> None:
    """Move the `heights` (n, 2, k) of the `bumps` (n, k, points) towards their fit, and `bends` with them.

    Each height is held back as if by so many points as `stiffness`.
    """
    for item in range(len(terms)):
        gaps = terms[item, POSE]
        for sweep in range(_SWEEPS * 2):
            axis = sweep % 2
            across, moved = terms[item, LEFT + axis], bends[item, axis]
            for bump in range(bumps.shape[1]):
                shape = bumps[item, bump]
                pull, hold = np.float32(-stiffness * heights[item, axis, bump]), np.float32(stiffness)
                for index in range(len(gaps)):
                    slope = shape[index] * across[index]
                    pull += slope * gaps[index]
                    hold += slope * slope
                step = pull / hold
                heights[item, axis, bump] += step
                for index in range(len(gaps)):
                    moved[index] += step * shape[index]
                    gaps[index] -= step * shape[index] * across[index]
