"""A signature as it might come back on a cheque: another pen, a coarse bitonal scanner, print removed."""

import math
import zlib
from statistics import NormalDist

import cv2
import numpy as np

from paraph.ink.pen import stroke_width
from paraph.ink.signature import Ink
from paraph.types import Floats, Pixels

#: A signature's diagonal and its strokes' width on a 200 dpi cheque, in pixels.
DIAGONALS = (220.0, 480.0)
STROKE_WIDTHS = (3.0, 6.0)
MOST_TILT_DEGREES = 4.0
#: Strength from which a pixel of the original counts as written on.
WRITTEN = 76
#: The scanner's blur, in pixels.
OPTICS = 0.8
_GOLDEN = (math.sqrt(5) - 1) / 2
_MARGIN = 6
_THINNEST = 0.8  # of the original width: below this, strokes break up


def rescan(ink: Ink, variant: int) -> Ink:
    """The same writing through a simulated pen and cheque scanner. Equal arguments give equal pixels."""
    seed = zlib.crc32(ink.pixels.tobytes())
    random = np.random.default_rng([seed, variant])
    # Steps of the golden ratio spread any number of variants evenly from fine pens to bold ones.
    boldness = (seed / 2**32 + variant * _GOLDEN) % 1
    written = (ink.pixels > min(WRITTEN, ink.pixels.max() // 2)).view(np.uint8)
    scale = random.uniform(*DIAGONALS) / math.hypot(*written.shape)
    placed = _placed(written, scale, random.uniform(-MOST_TILT_DEGREES, MOST_TILT_DEGREES))
    pen = float(np.interp(boldness, (0, 1), STROKE_WIDTHS))
    scanned = _with_pen(placed, scale * stroke_width(written), pen)
    x, y, width, height = cv2.boundingRect(scanned)
    if not width:
        return Ink(ink.pixels, from_cheque=True)
    return Ink(scanned[y : y + height, x : x + width] * np.uint8(255), from_cheque=True)


def _placed(written: Pixels, scale: float, degrees: float) -> Floats:
    height, width = written.shape
    size = max(1, round(width * scale)), max(1, round(height * scale))
    resampling = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    small = cv2.resize(written.astype(np.float32), size, interpolation=resampling)
    swing = math.sin(math.radians(abs(degrees))) / 2
    across, down = (_MARGIN + round(side * swing) for side in size[::-1])
    small = cv2.copyMakeBorder(small, down, down, across, across, cv2.BORDER_CONSTANT)
    turn = cv2.getRotationMatrix2D((small.shape[1] / 2, small.shape[0] / 2), degrees, 1.0)
    return np.asarray(cv2.warpAffine(small, turn, small.shape[::-1]), np.float32)


def _with_pen(written: Floats, present: float, wanted: float) -> Pixels:
    """Blur strokes of the `present` width, and cut them at the level that leaves the `wanted` one."""
    wanted = max(wanted, _THINNEST * present)
    blur = max(OPTICS, (wanted - present) / 3)
    edge = NormalDist(wanted / 2, blur)
    level = edge.cdf(present / 2) - edge.cdf(-present / 2)
    return (cv2.GaussianBlur(written, (0, 0), blur) > level).astype(np.uint8)
