"""Line segments by width and angle, from the Radon transform of overlapping windows (Kiani et al., 2009)."""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.features.radon_kernel import Counts, Table, find_edges, find_peaks
from paraph.finding.levels import with_margin
from paraph.types import Floats

WIDTHS, ANGLES = 6, 180
#: The tables grow with the cube of the window: 10 MB at 31 pixels, and up to 110 MB at this size.
LARGEST_WINDOW = 63

_STRIDE = 9  # degrees between the angles of the first search
_PROMISING = 0.8  # the share of a valid peak that shows at the nearest of those angles
_ONE_PIXEL = 500  # in the tables' fixed point
# A pixel is a round blob of this standard deviation: about a square that is shared between two offsets, but
# the same from every side, so that the grid favours no angle.
_SPREAD = 0.55
_SAMPLES = 16  # points across a pixel, to find how much of it the circular mask covers


def line_histogram(
    inked: NDArray[np.bool_], window: int = 31, step: int = 3, validity: float = 0.7, level: float = 0.95
) -> Counts:
    """How many windows of `inked` (height, width) hold a line of each width and angle, as (6, 180).

    A window's line is its highest Radon peak, if that is above `validity` times the window's size. Its width
    is the number of offsets around the peak above `level` times the peak; the last row counts 6 and more.
    Angles are degrees anticlockwise from the horizontal.
    """
    # Half a window of paper all round lets the outermost strokes cross windows' centres too.
    paper = with_margin(inked.view(np.uint8), window // 2)
    # A window with less ink than a line needs cannot hold one.
    ink = cv2.boxFilter(paper, cv2.CV_32S, (window, window), anchor=(0, 0), normalize=False)
    crowded = ink[: len(paper) - window + 1 : step, : paper.shape[1] - window + 1 : step] > validity * window
    windows = np.zeros((np.count_nonzero(crowded), 3), np.int32)
    windows[:, :2] = np.argwhere(crowded) * step
    next_edge = np.empty((2, len(paper), paper.shape[1] + 1), np.int32)
    find_edges(paper, next_edge)
    # Further from the centre, a chord of the mask is too short to be part of any valid line.
    reach = int(window / 2 * np.sqrt(1 - (validity * level) ** 2))

    def search(windows: Counts, table: Table, angles: int) -> Counts:
        peaks = np.empty_like(windows)
        find_peaks(next_edge, windows, window, table, angles, 2 * reach + 2, float(level), peaks)
        return peaks.T

    valid = validity * window * _ONE_PIXEL
    coarse, fine = _tables(window, reach)
    height, angle, _ = search(windows, coarse, ANGLES // _STRIDE)
    windows[:, 2] = angle * _STRIDE
    windows = windows[height > _PROMISING * valid]
    # In order of angle, the part of the table that is in use stays in the cache.
    height, angle, width = search(windows[np.argsort(windows[:, 2], kind="stable")], fine, 2 * _STRIDE)

    cells = (np.minimum(width, WIDTHS) - 1) * ANGLES + (angle - _STRIDE) % ANGLES
    return (
        np.bincount(cells[height > valid], minlength=WIDTHS * ANGLES).reshape(WIDTHS, ANGLES).astype(np.int32)
    )


def summarise(histogram: Counts, width_groups: Sequence[Sequence[int]], degrees: int) -> Floats:
    """Widths (from 1) summed in groups and angles in bins of `degrees`, over the maximum."""
    grouped = np.array([histogram[np.subtract(group, 1)].sum(axis=0) for group in width_groups])
    vector = np.add.reduceat(grouped, np.arange(0, ANGLES, degrees), axis=1).ravel()
    normalised: Floats = (vector / max(vector.max(), 1)).astype(np.float32)
    return normalised


def projection_weights(window: int, degrees: NDArray[np.int64], reach: int) -> Floats:
    """What each pixel of the circle adds at offsets -reach to reach: (window, window, angles, offsets)."""
    points = (np.arange(window * _SAMPLES) + 0.5) / _SAMPLES - window / 2
    inside = np.hypot(points[:, None], points) < window / 2
    mask = inside.reshape(window, _SAMPLES, window, _SAMPLES).mean(axis=(1, 3), dtype=np.float32)

    across = np.arange(window, dtype=np.float32) - (window - 1) / 2
    angles = np.radians(degrees, dtype=np.float32)
    offsets = across[:, None, None] * np.cos(angles) + across[:, None] * np.sin(angles)
    distances = (offsets[..., None] - np.arange(-reach, reach + 1, dtype=np.float32)) / _SPREAD
    blobs = np.exp(-np.square(distances) / 2, where=abs(distances) < 5, out=np.zeros_like(distances))
    weights: Floats = blobs * (mask / (_SPREAD * math.sqrt(math.tau)))[..., None, None]
    return weights


@lru_cache(maxsize=2)
def _tables(window: int, reach: int) -> tuple[Table, Table]:
    """The prefix tables of the first search's angles, and of every angle from one stride below 0 on."""
    fine = np.zeros((window, window + 1, _STRIDE + ANGLES, 2 * reach + 2), np.int16)
    for first in range(0, _STRIDE + ANGLES, _STRIDE):  # a few angles at a time, to bound the memory
        weights = projection_weights(window, np.arange(first - _STRIDE, first), reach)
        fine[:, 1:, first : first + _STRIDE, :-1] = np.rint(weights.cumsum(axis=1) * _ONE_PIXEL)
    coarse = fine[:, :, _STRIDE::_STRIDE].copy()
    prefixes = window * (window + 1)
    return coarse.reshape(prefixes, -1), fine.reshape(prefixes, -1)
