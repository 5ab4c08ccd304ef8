"""What is wrong with an image as a whole."""

import cv2
import numpy as np

from paraph.finding import levels
from paraph.finding.pose import Pose
from paraph.types import Pixels

#: Of 255: the grey of the paper, the darkness of usable ink, and that of ink which has all but gone.
_DARKEST_PAPER, FAINTEST_INK, _GHOST = 50, 40, 17
#: Shares of a sheet under ink.
_MOST_INK, _LEAST_PRINT, _LEAST_GHOSTS = 0.4, 0.01, 0.003
#: On a noisy image, this share of neighbouring samples differ by this much.
_MOST_JUMPS, _JUMP = 0.45, 64
#: The longest side of the sample that these are measured on.
_SAMPLE = 240


def is_inverted(small: Pixels) -> bool:
    """Whether the fine detail of a dark image is lighter than its surroundings, as white writing is."""
    if levels.quantiles(small, 0.5)[0] >= 128:
        return False
    smooth = cv2.medianBlur(small, 5)
    return cv2.norm(cv2.subtract(small, smooth)) > 2 * cv2.norm(cv2.subtract(smooth, small))


def flaw_of(grey: Pixels, pose: Pose | None = None, *, is_cheque: bool = False) -> str:
    """Why nothing can be judged in an image, or on the sheet that has a `pose` in it, or ""."""
    sample = _sample_of(grey, pose or Pose.filling(grey.shape))
    if sample.max() < _DARKEST_PAPER:
        return "the image is too dark: it shows no paper"
    dark = levels.darkness(sample)
    solid, inked, ghostly = (
        np.count_nonzero(dark >= least) / dark.size for least in (levels.SOLID, FAINTEST_INK, _GHOST)
    )
    if solid > _MOST_INK:
        return f"the image is too dark: {solid:.0%} of it is ink, and the limit is {_MOST_INK:.0%}"
    if np.count_nonzero(abs(np.diff(sample.astype(np.int16))) > _JUMP) > _MOST_JUMPS * sample.size:
        return "the image is too noisy: it shows no even paper"
    if is_cheque and inked < _LEAST_PRINT:
        return "the cheque is too faint: even its print hardly shows"
    if not inked and ghostly > _LEAST_GHOSTS:
        return "the image is too faint: what is on it hardly shows"
    return ""


def _sample_of(grey: Pixels, pose: Pose) -> Pixels:
    """Pixels from all over the sheet. They are not averaged, so strokes keep their darkness."""
    drawn = pose.zoomed(min(1, _SAMPLE / max(pose.width, pose.height)))
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    size = drawn.width, drawn.height
    return np.asarray(
        cv2.warpPerspective(grey, drawn.to_image, size, None, flags, cv2.BORDER_REPLICATE), np.uint8
    )
