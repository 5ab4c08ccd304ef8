"""Local descriptors: how the strokes run, swell and thin in a grid of cells around points on their path."""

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
#: What a typical swelling and a typical thinning count, where the stroke itself counts 1.
_SWELLING, _THINNING = 0.5, 0.8


def describe(strokes: Strokes, count: int) -> tuple[Reals, Reals]:
    """Places (count, 2) and their descriptors (count, 192). Any first few of them cover the path evenly."""
    chosen = np.empty(count, np.int64)
    x, y = strokes.points[::2].T.copy()
    spread_out(x, y, np.full_like(x, np.inf), chosen)
    chosen *= 2

    pixels = (strokes.points - strokes.points.min(axis=0) + 3 * CELL) * np.float32(_PIXELS_IN_CELL / CELL)
    width, height = (pixels.max(axis=0) + 3 * _PIXELS_IN_CELL).astype(int)
    amounts = _amounts(strokes)
    planes = np.zeros((height, width, amounts.shape[1]), np.float32)
    splat(pixels, amounts, planes)
    fine = _sample(planes, pixels[chosen])
    coarse = _sample(np.asarray(cv2.pyrDown(planes), np.float32), pixels[chosen] / 2)
    return strokes.points[chosen], np.hstack([fine, coarse])


def _amounts(strokes: Strokes) -> Reals:
    """What each point adds to the planes (n, 6): one for each direction, then for swelling and thinning."""
    turns = (
        strokes.directions / np.float32(2 * np.pi) - np.arange(DIRECTIONS, dtype="f")[:, None] / DIRECTIONS
    )
    nearness = np.maximum(1 - DIRECTIONS * abs(turns - np.rint(turns)), 0)
    by_direction = strokes.clarity * nearness + (1 - strokes.clarity) / DIRECTIONS
    # Another pen changes the width and how much it varies, but not where the writer presses and lifts.
    swell = strokes.widths / np.median(strokes.widths) - 1
    swell /= abs(swell).mean() + 0.02
    thick, thin = (np.clip(side - 1 / 3, 0, 10) for side in (swell, -swell))
    # Where strokes have run together, one centre line stands for several.
    by_direction *= np.clip(1 + 0.15 * swell, 0.5, 2.5) ** 1.5
    return np.column_stack([*by_direction, _SWELLING * thick, _THINNING * thin]).astype(np.float32)


def _sample(planes: Reals, pixels: Reals) -> Reals:
    steps = (np.arange(GRID, dtype=np.float32) - (GRID - 1) / 2) * _PIXELS_IN_CELL
    x, y = pixels[:, :1] + np.tile(steps, GRID), pixels[:, 1:] + np.repeat(steps, GRID)
    cells = cv2.remap(cv2.GaussianBlur(planes, (7, 7), _BLUR), x, y, cv2.INTER_LINEAR).reshape(
        len(pixels), -1
    )
    return np.asarray(np.sqrt(cells / cells.sum(axis=1, keepdims=True)), np.float32)
