"""The fine grain of the line: how the pen laid its ink.

Each function takes an image with the margin that `strokes.resample` leaves, and what is `touched` in it.
"""

import math

import cv2
import numpy as np

from paraph.features.fused.texture_kernel import MEASURES, count_patterns, differentiate
from paraph.types import Offsets, Pixels, Reals

_RADII = (1, 2, 4)
_AROUND = np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y])
_TOUCHED = 35
_MANY_POINTS = 12_000
_STEPS = (1, 3)
_COARSE_BLUR = cv2.getGaussianKernel(13, 0.7 * _STEPS[1], cv2.CV_32F)
#: Both steps' measures, then x and y.
_VARIABLES = len(_STEPS) * MEASURES + 2
_UPPER = np.flatnonzero(np.triu(np.ones((_VARIABLES, _VARIABLES))))
_COLUMNS, _ROWS = 3, 2
#: (parts, cells): which of the cells, row by row, make up each column and each row.
_PARTS = np.vstack([np.tile(np.eye(_COLUMNS), _ROWS), np.eye(_ROWS).repeat(_COLUMNS, axis=1)])

#: The lengths of the two vectors.
PATTERNS = 512 * len(_RADII)
COVARIANCES = len(_PARTS) * math.comb(_VARIABLES + 1, 2)


def touched(image: Pixels) -> Offsets:
    """Flat indices of the ink. The margin keeps their neighbours inside the image."""
    return (image.ravel() > _TOUCHED).nonzero()[0].astype(np.uint32)


def patterns(image: Pixels, points: Offsets) -> Reals:
    """Local binary patterns at three radii, as unit vectors end to end."""
    counts = np.zeros((len(_RADII), 512), np.uint32)
    count_patterns(image.ravel(), points, np.outer(_RADII, _AROUND @ (1, image.shape[1])), counts)
    return root_shares(counts.astype(np.float32))


def covariances(image: Pixels, points: Offsets) -> Reals:
    """Log-covariances of derivatives at two scales, in columns and rows that hold equal ink."""
    width = image.shape[1]
    points = points[:: 2 + len(points) // _MANY_POINTS]
    if len(points) < _COLUMNS:
        points = np.full(_COLUMNS, len(image) // 2 * width + width // 2, np.uint32)
    points, ends = _by_cell(points, width)

    table = np.ones((_VARIABLES + 1, len(points)), np.float32)  # the last row yields sums and counts
    scales = image, np.asarray(cv2.sepFilter2D(image, -1, _COARSE_BLUR, _COARSE_BLUR), np.uint8)
    for scale, (step, smooth) in enumerate(zip(_STEPS, scales, strict=True)):
        corners = points - np.uint32(step * width + step)
        differentiate(smooth.ravel(), corners, step, step * width, table[scale * MEASURES :])
    places = table[-3:-1]
    places[1], places[0] = np.divmod(points, np.uint32(width))
    places -= places.mean(axis=1, keepdims=True)
    places /= np.sqrt(np.einsum("ij,ij->i", places, places) / len(points))[:, None] + 1

    cells = [table[:, start:end] for start, end in zip([0, *ends], ends, strict=False)]
    moments = np.tensordot(_PARTS, [cell @ cell.T for cell in cells], 1)
    moments /= np.maximum(moments[:, -1:, -1:], 1)
    sizes, axes = np.linalg.eigh(moments[:, :-1, :-1] - moments[:, :-1, -1:] * moments[:, -1:, :-1])
    # Over a typical variance, so that the diagonal stays near zero too.
    logarithms = axes * np.log((abs(sizes) + 1e-4) / 0.03)[:, None] @ axes.transpose(0, 2, 1)
    return np.asarray(logarithms.reshape(len(_PARTS), -1).take(_UPPER, axis=1).ravel(), np.float32)


def root_shares(counts: Reals) -> Reals:
    """The rows of `counts` as unit vectors, end to end."""
    return np.asarray(np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).ravel(), np.float32)


def _by_cell(points: Offsets, width: int) -> tuple[Offsets, list[int]]:
    """`points`, which come in reading order, sorted into cells row by row; and where each cell ends."""
    count = len(points)
    ranks = np.arange(count, dtype=np.uint32)
    cells = np.empty(count, np.uint8)
    cells[(points % np.uint32(width)).astype(np.uint16).argsort(kind="stable")] = ranks * _COLUMNS // count
    cells += (ranks * _ROWS // count * _COLUMNS).astype(np.uint8)
    ends = np.bincount(cells, minlength=_COLUMNS * _ROWS).cumsum()
    return points.take(cells.argsort(kind="stable")), ends.tolist()
