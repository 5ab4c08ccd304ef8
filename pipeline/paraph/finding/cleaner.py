"""The cleaner: which of the inked pixels around a box belong to the signature in it."""

import math

import cv2
import numpy as np

from paraph import networks
from paraph.finding import levels
from paraph.types import Box, Pixels, Reals

#: The network sees a box whose sides' geometric mean is between these, in pixels.
_SIZES = 125, 185
#: The sides of its input are multiples of this.
_STRIDE = 16
#: The darkness, of 255, below which ink is not strengthened any further.
_FAINTEST = 50


def coverage(dark: Pixels, box: Box) -> Pixels:
    """For each pixel of a window's darkness, whether the signature in `box` covers it: 128 + 32 logits."""
    (logits,) = networks.run("cleaner", planes_of(dark, box, input_shape(dark.shape, box)))
    scaled = cv2.convertScaleAbs(np.maximum(logits[0], -4), alpha=32, beta=128)
    return np.asarray(cv2.resize(scaled, dark.shape[::-1]), np.uint8)


def window_around(box: Box) -> Box:
    """What must be seen with a box: the strokes that overrun it, and enough of the print to know it."""
    width, height = box.x1 - box.x0, box.y1 - box.y0
    size = math.sqrt(width * height)
    across, down = round(0.14 * size + 0.07 * width), round(0.14 * size + 0.06 * height)
    return Box(box.x0 - across, box.y0 - down, box.x1 + across, box.y1 + down)


def input_shape(window: tuple[int, ...], box: Box, stride: int = _STRIDE) -> tuple[int, int]:
    size = math.sqrt((box.x1 - box.x0) * (box.y1 - box.y0))
    zoom = min(max(size, _SIZES[0]), _SIZES[1]) / size
    height, width = (max(1, round(side * zoom / stride)) * stride for side in window)
    return height, width


def planes_of(dark: Pixels, box: Box, shape: tuple[int, int]) -> Reals:
    """(2, height, width): a window's darkness against its darkest ink, and the box."""
    small = levels.resized(dark, shape)
    planes = np.zeros((2, *shape), np.float32)
    np.multiply(small, np.float32(1 / max(_FAINTEST, levels.quantiles(small, 0.995)[0])), out=planes[0])
    x0, y0, x1, y1 = np.rint(np.array(box) * (shape[::-1] * 2) / (dark.shape[::-1] * 2)).astype(int).clip(0)
    planes[1, y0:y1, x0:x1] = 1
    return planes
