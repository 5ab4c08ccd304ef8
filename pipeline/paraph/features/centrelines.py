"""The middle of a signature's strokes, which does not depend on the pen's width or the image's size."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.ink.levels import SOLID
from paraph.ink.pen import stroke_width
from paraph.types import Floats, Pixels

#: (3, points): x and y in eighths of a pixel, and the direction across the stroke in 32nds of a half turn.
Lines = NDArray[np.int16]
UNITS = 8
DIRECTIONS = 32

#: A signature is resized until its ink lies this many pixels from its centre, as a root mean square.
RADIUS = 64.0
_LONGEST_SIDE = 480
_LEAST_RADIUS = 8.0  # a speck is not enlarged without end
# Close strokes merge under a bold pen, so the blur must merge them under a fine one too.
_LEAST_BLUR = 1.9  # pixels
_BLUR = 0.3  # of the pen's width
_WIDEST_PEN = 16.0
_FAINTEST = 0.15  # of the darkest blurred ink
_WEAKEST_RIDGE = 0.2  # of the sharpest


def pen_width(pixels: Pixels) -> float:
    """The mean width of the strokes, in the pixels of `centre_lines`."""
    return stroke_width((pixels >= SOLID).view(np.uint8)) * _scale(pixels)


def centre_lines(pixels: Pixels, pen: float = 0.0) -> Lines:
    """Points about a pixel apart on the ridges of the blurred ink: centred, sized and roughly levelled.

    Detail that a pen as wide as `pen` would have lost is left out.
    """
    x, y, angles = _ridges(_blurred(pixels, max(_LEAST_BLUR, _BLUR * min(pen, _WIDEST_PEN))))
    if len(x) < 2:
        return np.empty((3, 0), np.int16)
    x, y = x - x.mean(), y - y.mean()
    spread = x @ x + y @ y
    # The slope of a long signature, and little for a round one, whose axis a stray mark would swing.
    tilt = x @ y / spread
    cos, sin = np.array([np.cos(tilt), np.sin(tilt)]) * UNITS * RADIUS / np.sqrt(spread / len(x))
    lines = np.rint([x * cos + y * sin, y * cos - x * sin, (angles - tilt) * DIRECTIONS / np.pi])
    lines[2] %= DIRECTIONS
    return np.asarray(lines, np.int16)


def _scale(pixels: Pixels) -> float:
    moments = cv2.moments(pixels)
    radius = np.sqrt(max(moments["mu20"] + moments["mu02"], 1) / max(moments["m00"], 1))
    return float(min(RADIUS / max(radius, _LEAST_RADIUS), _LONGEST_SIDE / max(pixels.shape)))


def _blurred(pixels: Pixels, blur: float) -> Floats:
    scale, side = _scale(pixels), 2 * int(3 * blur) + 1
    border = int(int(2.5 * blur) / scale) + 2
    image = cv2.copyMakeBorder(pixels, border, border, border, border, cv2.BORDER_CONSTANT)
    # Halving averages, so that the last step skips no thin stroke.
    while scale < 0.6:
        image, scale = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * scale
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    return np.asarray(cv2.GaussianBlur(image.astype(np.float32), (side, side), blur), np.float32)


def _ridges(image: Floats) -> tuple[Floats, Floats, Floats]:
    """The Hessian's steeper axis lies across a stroke, and the ridge is where the slope along it is zero."""
    width = image.shape[1]
    at = np.flatnonzero(image.ravel()[width + 1 : -width - 1] > _FAINTEST * image.max()) + width + 1
    around = np.add.outer([-width, 0, width], [-1, 0, 1])[..., None]
    (nw, n, ne), (w, here, e), (sw, s, se) = image.ravel()[at + around]
    xx, yy, xy = w + e - 2 * here, n + s - 2 * here, (nw + se - ne - sw) / 4
    bend = np.sqrt((xx - yy) ** 2 / 4 + xy**2) - (xx + yy) / 2
    angles = np.arctan2(-2 * xy, yy - xx) / 2
    steps = np.stack([np.cos(angles), np.sin(angles)])
    steps *= ((e - w) * steps[0] + (s - n) * steps[1]) / (2 * np.maximum(bend, 1e-3))
    found = np.flatnonzero((np.abs(steps).max(axis=0) < 0.55) & (bend > _WEAKEST_RIDGE * bend.max(initial=0)))
    rows, columns = np.divmod(at[found], width)
    return columns + steps[0, found], rows + steps[1, found], angles[found]
