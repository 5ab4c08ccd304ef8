"""Strips of a signature as low-order cosine coefficients and as words of a codebook (Vaseghi and Hashemi)."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from skimage.filters import threshold_yen

from paraph.finding.pen import stroke_width
from paraph.types import Floats, Pixels

#: The frames of a longer signature are made wider, which bounds a model's size.
MOST_FRAMES = 400
_SQUARE = np.ones((3, 3), np.uint8)
_SURVIVING = 0.8  # an opening that leaves less of the ink is erasing strokes, not noise
_SAMPLES = 4  # across half a frame, so that a frame's width need not be whole pixels


def clean(pixels: Pixels) -> Pixels:
    """Threshold by entropic correlation, close, open and crop. 1 is ink."""
    padded = np.pad(pixels, 2)
    closed = cv2.morphologyEx((padded > threshold_yen(padded)).view(np.uint8), cv2.MORPH_CLOSE, _SQUARE)
    opened = cv2.morphologyEx(closed, cv2.MORPH_OPEN, _SQUARE)
    inked = opened if cv2.countNonZero(opened) >= _SURVIVING * cv2.countNonZero(closed) else closed
    left, top, width, height = cv2.boundingRect(inked)
    return np.asarray(inked[top : top + height, left : left + width], np.uint8)


def scan(pixels: Pixels, frame_width: float, order: int) -> tuple[Floats, Floats]:
    """The frames from right to left, and from top to bottom, each as (frames, order * order) coefficients.

    A frame is `frame_width` stroke widths wide and overlaps the next by half. Its coefficients are relative
    to the whole signature's share of ink, so that neither the pen nor the size moves them much.
    """
    inked = clean(pixels)
    stride = frame_width * stroke_width(inked) / 2
    density = inked.astype(np.float32) * np.float32(inked.size / np.count_nonzero(inked))
    return _frames(density[:, ::-1], stride, order), _frames(density.T, stride, order)


def memberships(frames: Floats, codebook: Floats, fuzziness: float) -> Floats:
    """Each frame's fuzzy c-means membership of each word, (frames, words). A row sums to 1."""
    distances = np.square(frames[:, None] - codebook).sum(axis=2) + 1e-12
    weights = (distances.min(axis=1, keepdims=True) / distances) ** (1 / (fuzziness - 1))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _frames(image: Floats, stride: float, order: int) -> Floats:
    height, width = image.shape
    halves = min(max(round(width / stride), 2), MOST_FRAMES + 1)
    # The transform is separable: down the columns once, then across each frame.
    down = cv2.resize(
        _cosines(order, height) @ image, (halves * _SAMPLES, order), interpolation=cv2.INTER_AREA
    )
    strips = sliding_window_view(down, 2 * _SAMPLES, axis=1)[:, ::_SAMPLES]
    coefficients: Floats = (strips @ _cosines(order, 2 * _SAMPLES).T).transpose(1, 0, 2)
    return coefficients.reshape(-1, order * order)


def _cosines(order: int, length: int) -> Floats:
    """The first rows of the DCT-II matrix, scaled so that the first takes a mean."""
    frequency = np.arange(order)[:, None]
    waves = np.cos(np.pi * frequency * (np.arange(length) + 0.5) / length) * np.where(
        frequency, np.sqrt(2), 1
    )
    return np.asarray(waves / length, np.float32)
