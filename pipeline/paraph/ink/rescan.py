"""A signature as it might come back on a cheque: another pen, a coarse bitonal scanner, print removed."""

import zlib

import cv2
import numpy as np

from paraph.ink.signature import Ink

#: The diagonal of a signature on a 200 dpi cheque, in pixels.
DIAGONALS = (260.0, 440.0)
#: The width of a scanned stroke, in pixels.
STROKE_WIDTHS = (2.0, 4.0)
MOST_TILT_DEGREES = 4.0
MARGIN = 6


def rescan(ink: Ink, variant: int) -> Ink:
    """The same writing through a simulated pen and cheque scanner. Equal arguments give equal pixels."""
    random = np.random.default_rng([zlib.crc32(ink.pixels.tobytes()), variant])
    height, width = ink.pixels.shape
    scale = random.uniform(*DIAGONALS) / np.hypot(height, width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    pixels = cv2.resize(ink.pixels, size, interpolation=cv2.INTER_AREA)
    pixels = np.pad(pixels, MARGIN + max(size) // 25)
    centre = pixels.shape[1] / 2, pixels.shape[0] / 2
    turn = cv2.getRotationMatrix2D(centre, random.uniform(-MOST_TILT_DEGREES, MOST_TILT_DEGREES), 1.0)
    pixels = cv2.GaussianBlur(cv2.warpAffine(pixels, turn, pixels.shape[::-1]), (0, 0), 0.8)
    mask = (pixels > random.uniform(0.2, 0.5) * pixels.max()).astype(np.uint8)
    x, y, width, height = cv2.boundingRect(mask)
    return Ink(mask[y : y + height, x : x + width] * np.uint8(255), from_cheque=True)
