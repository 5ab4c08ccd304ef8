"""Local descriptors: how the strokes run, swell and thin in a grid of cells around points on their path."""

import cv2
import numpy as np

from paraph.features.fused.patches_kernel import PLANES, draw_strokes, sample_grids, spread_out
from paraph.features.fused.strokes import Strokes
from paraph.types import Reals

GRID = 4
#: The fine grid's cell, in units of the signature's spread. The coarse grid's is twice that.
CELL = 0.13
_PIXELS_IN_CELL = 2.4
_BLUR = 0.45 * _PIXELS_IN_CELL
_STEPS = (np.arange(GRID, dtype=np.float32) - (GRID - 1) / 2) * np.float32(_PIXELS_IN_CELL)
#: In pixels of the fine grid. It holds a coarse grid around the outermost points, and their interpolation.
_MARGIN = 3 * _PIXELS_IN_CELL + 2


def describe(strokes: Strokes, count: int) -> tuple[Reals, Reals]:
    """Places (count, 2) and their descriptors (count, 192). Any first few of them cover the path evenly."""
    chosen = np.empty(count, np.uint32)
    x, y = strokes.points[:, ::2].copy()
    spread_out(x, y, np.full_like(x, np.inf), chosen)
    chosen *= 2

    pixels = strokes.points * np.float32(_PIXELS_IN_CELL / CELL)
    pixels += np.float32(_MARGIN) - pixels.min(axis=1, keepdims=True)
    width, height = (int(side + _MARGIN) + 1 for side in pixels.max(axis=1).tolist())
    fine = np.zeros((height, width, PLANES), np.float32)
    draw_strokes(pixels, strokes.directions, strokes.clarity, strokes.swell, fine)

    centres = pixels.take(chosen, axis=1)
    cells = np.empty((2, count, GRID * GRID * PLANES), np.float32)
    for planes, zoom, filled in zip((fine, cv2.pyrDown(fine)), (1, 0.5), cells, strict=True):
        blurred = np.asarray(cv2.GaussianBlur(planes, (7, 7), _BLUR), np.float32)
        sample_grids(blurred, centres * zoom, _STEPS, filled)
    return strokes.points.take(chosen, axis=1).T, np.concatenate(cells, axis=1)
