"""Local descriptors: which way the strokes run in a grid of cells around points of the pen's path."""

import cv2
import numpy as np

from paraph.features.strokes import Strokes
from paraph.features.strokes_kernel import Reals, splat, spread_out

DIRECTIONS = 4
GRID = 4
#: The fine grid's cell, in units of the signature's spread. The coarse grid's is twice that.
CELL = 0.13
_PIXELS_IN_CELL = 2.4
_BLUR = 0.45 * _PIXELS_IN_CELL


def describe(strokes: Strokes, count: int) -> tuple[Reals, Reals]:
    """Places (count, 2) and their descriptors (count, 128). However many are taken, the first cover it evenly."""
    chosen = np.empty(count, np.int64)
    x, y = strokes.points[::2].T.copy()
    spread_out(x, y, np.full_like(x, np.inf), chosen)
    chosen *= 2

    pixels = (strokes.points - strokes.points.min(axis=0) + 3 * CELL) * np.float32(_PIXELS_IN_CELL / CELL)
    width, height = (pixels.max(axis=0) + 3 * _PIXELS_IN_CELL).astype(int)
    planes = np.zeros((height, width, DIRECTIONS), np.float32)
    splat(pixels, _by_direction(strokes), planes)
    fine = _sample(planes, pixels[chosen])
    coarse = _sample(np.asarray(cv2.pyrDown(planes), np.float32), pixels[chosen] / 2)
    return strokes.points[chosen], np.hstack([fine, coarse])


def _by_direction(strokes: Strokes) -> Reals:
    """Each point's share (n, directions) of the two nearest directions, or of all where strokes cross."""
    turns = (
        strokes.directions[:, None] / np.float32(2 * np.pi) - np.arange(DIRECTIONS, dtype="f") / DIRECTIONS
    )
    nearness = np.maximum(1 - DIRECTIONS * abs(turns - np.rint(turns)), 0)
    clarity = np.minimum(strokes.clarity, 1)[:, None]
    return np.asarray(clarity * nearness + (1 - clarity) / DIRECTIONS, np.float32)


def _sample(planes: Reals, pixels: Reals) -> Reals:
    steps = (np.arange(GRID, dtype=np.float32) - (GRID - 1) / 2) * _PIXELS_IN_CELL
    x, y = pixels[:, :1] + np.tile(steps, GRID), pixels[:, 1:] + np.repeat(steps, GRID)
    cells = cv2.remap(cv2.GaussianBlur(planes, (7, 7), _BLUR), x, y, cv2.INTER_LINEAR).reshape(
        len(pixels), -1
    )
    return np.asarray(np.sqrt(cells / cells.sum(axis=1, keepdims=True)), np.float32)
