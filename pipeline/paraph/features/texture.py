"""The fine grain of the line: how the pen laid its ink, and how the edges of the strokes bend.

Each function takes an image with the margin that `strokes.resample` leaves.
"""

import math

import cv2
import numpy as np

from paraph.features.strokes_kernel import Indices, Reals, splat
from paraph.features.texture_kernel import count_patterns, differentiate
from paraph.types import Pixels

_RADII = (1, 2, 4)
_AROUND = np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y])
_TOUCHED = 35
_MANY_POINTS = 12_000
_STEPS = (1, 3)
_MEASURES = 11
_COLUMNS, _ROWS = 3, 2
_LEGS = (2, 5, 10, 20)
_BINS = 12

#: The lengths of the three vectors.
PATTERNS = 512 * len(_RADII)
COVARIANCES = (_COLUMNS + _ROWS) * math.comb(len(_STEPS) * _MEASURES + 3, 2)
BENDS = len(_LEGS) * _BINS**2


def patterns(image: Pixels) -> Reals:
    """Local binary patterns at three radii, as unit vectors end to end."""
    counts = np.zeros((len(_RADII), 512), np.float32)
    steps = np.outer(_RADII, _AROUND @ (1, image.shape[1]))
    count_patterns(image.ravel(), _touched(image), steps, counts)
    return _root_shares(counts)


def covariances(image: Pixels) -> Reals:
    """Log-covariances of derivatives at two scales, in columns and rows that hold equal ink."""
    width = image.shape[1]
    points = _touched(image)
    points = points[:: 2 + len(points) // _MANY_POINTS].copy()
    if len(points) < _COLUMNS:
        points = np.full(_COLUMNS, len(image) // 2 * width + width // 2)
    measures = np.empty((len(_STEPS), len(points), _MEASURES), np.float32)
    for step, filled in zip(_STEPS, measures, strict=True):
        smooth = image if step == 1 else np.asarray(cv2.GaussianBlur(image, (0, 0), 0.7 * step), np.uint8)
        differentiate(smooth.ravel(), points, step, step * width, filled)
    y, x = np.divmod(points.astype(np.int32), width)
    places = np.stack([x / (x.std() + 1), y / (y.std() + 1)], axis=1, dtype=np.float32)
    table = np.hstack([*measures, places])

    by_column = table[np.argsort(x.astype(np.uint16), kind="stable")]
    scatters = []
    for part in (*np.array_split(by_column, _COLUMNS), *np.array_split(table, _ROWS)):
        centred = part - np.ones(len(part), np.float32) @ part / len(part)
        scatters.append(centred.T @ centred / len(part))
    sizes, axes = np.linalg.eigh(np.array(scatters, np.float64))
    # Over a typical variance, so that the diagonal stays near zero too.
    logarithms = axes * np.log((sizes + 1e-4) / 0.03)[:, None] @ axes.transpose(0, 2, 1)
    return np.asarray(logarithms[:, *np.triu_indices(table.shape[1])].ravel(), np.float32)


def bends(mask: Pixels) -> Reals:
    """Which way the strokes' edges run and how far they turn there, over four lengths."""
    histograms = np.zeros((len(_LEGS), _BINS + 2, _BINS + 1, 1), np.float32)
    contours = [one[:, 0] for one in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]]
    contours = [one for one in contours if len(one) >= 12]
    if contours:
        lengths = np.array([len(one) for one in contours])
        following = np.arange(1, lengths.sum() + 1)
        following[lengths.cumsum() - 1] -= lengths
        points = np.concatenate(contours).T.astype(np.float32, order="C")
        x, y = (along + 2 * along[following] + along[following[following]] for along in points)
        ahead, reached = following, 1
        for leg, histogram in zip(_LEGS, histograms, strict=True):
            for _ in range(leg - reached):
                ahead = following[ahead]
            reached = leg
            headings = np.arctan2(y[ahead] - y, x[ahead] - x) / np.float32(2 * np.pi)
            turns = headings[ahead[::2]] - headings[::2]
            turns -= np.rint(turns)
            middles = headings[::2] + turns / 2
            # Most turns are slight, so the bins are finest there.
            sharpness = (1 + np.sign(turns) * np.sqrt(2 * abs(turns))) / 2
            cells = np.stack([sharpness * (_BINS - 1), (middles - np.floor(middles)) * _BINS], axis=1)
            splat(cells, np.ones((len(cells), 1), np.float32), histogram)
    histograms[:, 0] += histograms[:, _BINS]
    return _root_shares(histograms[:, :_BINS, :_BINS].reshape(len(_LEGS), -1))


def _touched(image: Pixels) -> Indices:
    """Flat indices of the ink. The margin keeps their neighbours inside the image."""
    return np.flatnonzero(image.ravel() > _TOUCHED)


def _root_shares(counts: Reals) -> Reals:
    return np.asarray(np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).ravel(), np.float32)
