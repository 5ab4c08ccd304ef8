"""The whole signature's Radon projections, normalised for place and size (after Coetzer et al., 2004)."""

import cv2
import numpy as np

from paraph.types import Floats, Pixels

_RADIUS = 40  # pixels: the ink's root mean square distance from its centroid, once it is scaled
_SPAN = 5.0  # standard deviations that a projection covers
# A projection's scale is this much its own spread, and the rest the whole signature's. So length and height
# still count, but their natural variation does not drown the strokes.
_OWN_SPREAD = 0.65
_BLUR = 0.7  # offsets


def half_turn(pixels: Pixels, angles: int, offsets: int) -> Floats:
    """The square roots of the projections at `angles` steps from 0 up to 180 degrees: (angles, offsets).

    Each has unit length. Turning the signature only shifts the rows of `full_turn`.
    """
    moments = cv2.moments(pixels)
    radius = np.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"] + 1)
    width, height = (max(1, round(side * _RADIUS / radius)) for side in pixels.shape[::-1])
    scaled = cv2.resize(pixels.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)

    points = np.array(np.nonzero(scaled), np.float64)
    mass = scaled[scaled != 0] / scaled.sum(dtype=np.float64)
    turns = np.pi * np.arange(angles) / angles
    along = np.column_stack([np.sin(turns), np.cos(turns)]) @ (points - (points @ mass)[:, None])
    variance = np.square(along) @ mass + 1
    spread = np.sqrt(variance**_OWN_SPREAD * variance.mean() ** (1 - _OWN_SPREAD))

    # Each point is shared between the two nearest offsets.
    place = np.clip(along / (_SPAN * spread[:, None]) + 0.5, 0, 1 - 1e-9) * (offsets - 1)
    below = place.astype(np.int64)
    upper = (place - below) * mass
    cells = (below + offsets * np.arange(angles)[:, None]).ravel()
    sums = np.bincount(cells, (mass - upper).ravel(), angles * offsets)
    sums += np.bincount(cells + 1, upper.ravel(), angles * offsets)
    smooth = cv2.GaussianBlur(sums.reshape(angles, offsets), (5, 1), _BLUR)
    return np.asarray(np.sqrt(smooth / smooth.sum(axis=1, keepdims=True)))


def full_turn(half: Floats) -> Floats:
    """From 0 up to 360 degrees: the opposite side sees each projection mirrored."""
    return np.concatenate([half, half[:, ::-1]])
