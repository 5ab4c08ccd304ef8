"""A signature as it might come back on a cheque: another pen and pose, and a coarse bitonal scanner."""

import math
import zlib
from statistics import NormalDist

import cv2
import numpy as np

from paraph.finding.pen import stroke_width
from paraph.finding.signature import Ink
from paraph.types import Floats, Pixels

#: A signature's diagonal and its strokes' width on a 200 dpi cheque, in pixels.
DIAGONALS = (170.0, 480.0)
STROKE_WIDTHS = (3.0, 6.0)
#: Strength, of 255, from which the scanner sees ink. At the upper end it loses hairlines.
SENSITIVITIES = (60.0, 170.0)
#: A cheque's small box makes people write aslant, wider or narrower.
MOST_TILT = math.radians(4)
MOST_SLANT = 0.1
MOST_STRETCH = 0.07
#: The scanner's blur, in pixels.
OPTICS = 0.8
_GOLDEN = (math.sqrt(5) - 1) / 2
_MARGIN = 6
#: Times the original width. Beyond these, strokes break up or letters become blots.
_THINNEST, _BOLDEST = 0.8, 2.4


def rescan(ink: Ink, variant: int) -> Ink:
    """The same writing through a simulated pen and cheque scanner. Equal arguments give equal pixels."""
    seed = zlib.crc32(ink.pixels.tobytes())
    random = np.random.default_rng([seed, variant])
    # Steps of the golden ratio spread any number of variants evenly from fine pens to bold ones.
    pen = float(np.interp((seed / 2**32 + variant * _GOLDEN) % 1, (0, 1), STROKE_WIDTHS))
    written = (ink.pixels > int(random.uniform(*SENSITIVITIES) / 255 * ink.pixels.max())).view(np.uint8)
    scale = math.exp(random.uniform(*np.log(DIAGONALS))) / math.hypot(*written.shape)
    tilt, slant, stretch = random.uniform(-1, 1, 3) * (MOST_TILT, MOST_SLANT, MOST_STRETCH)
    pose = np.array([[1 + stretch, slant - tilt], [tilt, 1 - stretch]])
    scanned = _with_pen(_placed(written, scale, pose), scale * stroke_width(written), pen)
    x, y, width, height = cv2.boundingRect(scanned)
    if not width:
        return Ink(ink.pixels, from_cheque=True)
    return Ink(scanned[y : y + height, x : x + width] * np.uint8(255), from_cheque=True)


def _placed(written: Pixels, scale: float, pose: Floats) -> Floats:
    """The share of each pixel that is inked, after scaling and then the (2, 2) matrix `pose`."""
    size = [max(1, round(side * scale)) for side in written.shape[::-1]]
    resampling = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    small = cv2.resize(written.astype(np.float32), size, interpolation=resampling)
    canvas = (abs(pose) @ size).astype(int) + 2 * _MARGIN
    warp = np.column_stack([pose, (canvas - pose @ size) / 2])
    return np.asarray(cv2.warpAffine(small, warp, canvas.tolist()), np.float32)


def _with_pen(written: Floats, present: float, wanted: float) -> Pixels:
    """Blur strokes of the `present` width, and cut them at the level that leaves the `wanted` one."""
    wanted = max(min(wanted, _BOLDEST * present), _THINNEST * present, STROKE_WIDTHS[0])
    blur = max(OPTICS, (wanted - present) / 3)
    edge = NormalDist(wanted / 2, blur)
    level = edge.cdf(present / 2) - edge.cdf(-present / 2)
    return (cv2.GaussianBlur(written, (0, 0), blur) > level).astype(np.uint8)
