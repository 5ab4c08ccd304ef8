"""Which references a signature looks like, and where it does not.

This guides the reviewer's eye, whatever the method. It has no part in a score.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from paraph.reports.queue.compare_kernel import square_gaps
from paraph.types import Floats, Pixels, Reals

_ROWS, _COLUMNS = 14, 32
_CELL = 4  # pixels in which gradients are measured, along each side of a cell
_REACH = 2.4  # standard deviations of the ink that the grid covers, each way from its centre
_SLACK = 2  # cells by which a stroke may have moved and still count as the same
_SHIFTS = 2 * _SLACK + 1
_PATCH = 3  # cells along each side of what is compared
_MOST_SPOTS = 3
_WEAKEST_SPOT = 0.7  # as a share of the strongest
_NOTICEABLE = 0.05  # of the squared difference between an average cell and blank paper
_SPOT_SPACING = 5  # cells


class Spot(NamedTuple):
    """A place in a sheet's pixels. The one that differs most has a `strength` of 1."""

    x: int
    y: int
    strength: float


@dataclass(frozen=True, slots=True)
class Sketch:
    """The directions of a signature's strokes, on a grid that follows its centre and spread."""

    #: (4 directions, rows, columns), with a mean square of 1 a cell.
    strokes: Reals
    #: (2, 3): from a cell's column and row to the sheet's x and y.
    to_sheet: Floats

    @classmethod
    def of(cls, sheet: Pixels) -> "Sketch":
        half = cv2.resize(sheet, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        moments = cv2.moments(half)
        mass = moments["m00"] or 1
        centre = np.array([moments["m10"], moments["m01"]]) / mass
        reach = _REACH * np.sqrt(np.array([moments["mu20"], moments["mu02"]]) / mass + 1)
        step = 2 * reach / (_COLUMNS, _ROWS)
        size = (_COLUMNS * _CELL, _ROWS * _CELL)
        to_half = np.column_stack([np.diag(step / _CELL), centre - reach])
        even = cv2.warpAffine(half, to_half, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

        across, down = cv2.Sobel(even, cv2.CV_32F, 1, 0), cv2.Sobel(even, cv2.CV_32F, 0, 1)
        edges = np.abs(cv2.merge([across, down, (across + down) * 0.5**0.5, (across - down) * 0.5**0.5]))
        cells = cv2.resize(edges, (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA)
        strokes = np.ascontiguousarray(cv2.GaussianBlur(cells, (3, 3), 0.6).transpose(2, 0, 1), np.float32)
        strokes /= np.sqrt(np.square(strokes).sum(axis=0).mean()) or 1
        return cls(strokes, 2 * np.column_stack([np.diag(step), centre - reach + step / 2]))

    def distance(self, other: "Sketch") -> float:
        return cv2.norm(self.strokes, other.strokes, cv2.NORM_L2SQR)


def differences(sketch: Sketch, references: Sequence[Sketch]) -> tuple[Spot, ...]:
    """The places whose strokes no reference has nearby, or where all have strokes that are missing here."""
    unlike = np.min([_unlike(sketch.strokes, each.strokes) for each in references], axis=0)
    strongest = float(unlike.max())
    spots: list[Spot] = []
    while len(spots) < _MOST_SPOTS:
        _, peak, _, cell = cv2.minMaxLoc(unlike)
        if peak < max(_WEAKEST_SPOT * strongest, _NOTICEABLE):
            break
        x, y = sketch.to_sheet @ (*cell, 1)
        spots.append(Spot(round(x), round(y), round(peak / strongest, 2)))
        cv2.circle(unlike, cell, _SPOT_SPACING, (0,), cv2.FILLED)
    return tuple(spots)


def _unlike(strokes: Reals, reference: Reals) -> Floats:
    """(rows, columns): how far each patch is from the best one near it in the reference."""
    padded = np.zeros((len(reference), _ROWS + 2 * _SLACK, _COLUMNS + 2 * _SLACK), np.float32)
    padded[:, _SLACK:-_SLACK, _SLACK:-_SLACK] = reference
    # Mirrored rows above and below each shift's map let one blur serve them all.
    squares = np.zeros((_SHIFTS**2, _ROWS + 2, _COLUMNS), np.float32)
    square_gaps(strokes, padded, squares)
    squares[:, 0], squares[:, -1] = squares[:, 2], squares[:, -3]
    patches = cv2.blur(squares.reshape(-1, _COLUMNS), (_PATCH, _PATCH)).reshape(squares.shape)
    return np.asarray(patches[:, 1:-1].min(axis=0), np.float32)
