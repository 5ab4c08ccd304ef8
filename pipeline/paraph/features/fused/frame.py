"""A signature in the standard size and pose in which the describer network sees it."""

import cv2
import numpy as np

from paraph.features.fused.strokes import Strokes
from paraph.types import Pixels, Reals

#: Pixels to the signature's spread.
SPREAD = 34
#: The ink, and along its centre lines the swelling and the thinning.
PLANES = 3
#: The network's coarsest step, and the paper that is left all round.
_STRIDE, _MARGIN = 8, 5


def framed(image: Pixels, strokes: Strokes) -> tuple[Pixels, Reals]:
    """The planes of a resampled image with its `strokes`, and the pixel (2,) at which their origin lies."""
    origin = _MARGIN - SPREAD * strokes.points.min(axis=1)
    cells = (SPREAD * strokes.points.max(axis=1) + origin + _MARGIN) // _STRIDE + 1
    width, height = (_STRIDE * cells.astype(int)).tolist()
    pose = SPREAD * strokes.pose
    pose[:, 2] += origin
    planes = np.zeros((PLANES, height, width), np.uint8)
    planes[0] = cv2.warpAffine(image, pose, (width, height))
    x, y = np.rint(SPREAD * strokes.points + origin[:, None]).astype(np.intp)
    planes[1:, y, x] = np.array([100 * strokes.swell, -140 * strokes.swell]).clip(0, 255)
    return planes, origin


def grid_of(pixels: Reals, planes: Pixels) -> Reals:
    """Places (..., n, 2) as the network takes them: (..., 1, n, 2), from -1 to 1 across the `planes`."""
    # Strided convolutions move a cell's centre up and to the left.
    return np.asarray(2 * (pixels + 2.5) / planes.shape[:-3:-1] - 1, np.float32)[..., None, :, :]
