"""The middle of a signature's strokes, which does not depend on the pen's width or the image's size."""

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from paraph.features.copies.centrelines_kernel import find_ridges
from paraph.finding.levels import SOLID, with_margin
from paraph.finding.pen import stroke_width
from paraph.types import Floats, Pixels, Reals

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
    x, y = x - x.sum() / len(x), y - y.sum() / len(y)
    spread = x @ x + y @ y
    # The slope of a long signature, and little for a round one, whose axis a stray mark would swing.
    tilt = x @ y / spread
    cos, sin = np.array([np.cos(tilt), np.sin(tilt)]) * UNITS * RADIUS / np.sqrt(spread / len(x))
    lines = np.rint([x * cos + y * sin, y * cos - x * sin, (angles - tilt) * DIRECTIONS / np.pi])
    whole: Lines = lines.astype(np.int16)
    whole[2] %= DIRECTIONS
    return whole


def _scale(pixels: Pixels) -> float:
    moments = cv2.moments(pixels)
    radius = np.sqrt(max(moments["mu20"] + moments["mu02"], 1) / max(moments["m00"], 1))
    return float(min(RADIUS / max(radius, _LEAST_RADIUS), _LONGEST_SIDE / max(pixels.shape)))


def _blurred(pixels: Pixels, blur: float) -> Reals:
    scale, side = _scale(pixels), 2 * int(3 * blur) + 1
    border = int(int(2.5 * blur) / scale) + 2
    image: MatLike = with_margin(pixels, border)
    # Halving averages, so that the last step skips no thin stroke.
    while scale < 0.6:
        image, scale = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * scale
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    return np.asarray(cv2.GaussianBlur(image.astype(np.float32), (side, side), blur), np.float32)


def _ridges(image: Reals) -> tuple[Floats, Floats, Floats]:
    """x, y and the angle across the stroke."""
    ridges = np.empty((5, image.size), np.float32)
    count, sharpest = find_ridges(image, _FAINTEST * float(image.max()), ridges)
    x, y, _, cos, sin = ridges[:, :count].compress(ridges[2, :count] > _WEAKEST_RIDGE * sharpest, axis=1)
    return x.astype(float), y.astype(float), np.arctan2(sin, cos) / 2
