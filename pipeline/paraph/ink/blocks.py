"""Remove barcodes and heavy borders from a level image at about 200 dpi."""

import cv2
import numpy as np

from paraph.ink.levels import block, grown
from paraph.ink.marks import Marks
from paraph.types import Box, Pixels

# All in pixels.
_SHORTEST_BAR = 17
_WIDEST_SPACE = 15
_SHORTEST_BARCODE = 71


def without_blocks(ink: Pixels) -> Pixels:
    mask = np.asarray(cv2.compare(ink, 0, cv2.CMP_GT), np.uint8)
    cleaned = ink.copy()
    for view, found in ((cleaned, mask), (cleaned.T, np.asarray(cv2.transpose(mask), np.uint8))):
        for x0, y0, x1, y1 in _stacks(found):
            view[y0:y1, x0:x1] = 0
    return cleaned


def _stacks(mask: Pixels) -> list[Box]:
    """Upright stacks of level bars that all start and end together."""
    bars = cv2.morphologyEx(mask, cv2.MORPH_OPEN, block(_SHORTEST_BAR, 1))
    solid = cv2.morphologyEx(bars, cv2.MORPH_CLOSE, block(1, _WIDEST_SPACE))
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, block(1, _SHORTEST_BARCODE))
    if not cv2.countNonZero(solid):
        return []
    marks = Marks(np.asarray(solid, np.uint8))
    stacks = []
    for index in np.flatnonzero(marks.width >= _SHORTEST_BAR - 4):
        x0, y0, x1, y1 = marks.box(index[None])
        x0, x1 = max(0, x0 - 2), x1 + 2
        part = bars[y0:y1, max(0, x0 - 3) : x1 + 3] > 0
        share = part[part.any(axis=1)].mean(axis=0)
        # Bars fill the stack's columns and leave those beside it empty. A scribble fades out.
        is_square = np.count_nonzero(share > 0.75) >= max(
            _SHORTEST_BAR - 4, 0.7 * np.count_nonzero(share > 0.3)
        )
        is_bare = np.count_nonzero(bars[y0:y1, x0:x1]) >= 0.8 * np.count_nonzero(mask[y0:y1, x0:x1])
        if is_square and is_bare and min(share[0], share[-1]) < 0.3:
            stacks.append(Box(x0, max(0, y0 - 2), x1, y1 + 2))
    return stacks


def without_blots(writing: Pixels, pen: float) -> Pixels:
    """Cut out solid shapes, such as a padlock, that are far thicker than a pen of this width draws."""
    side = max(15, round(4 * pen)) | 1
    cores = cv2.erode(writing, block(side, side))
    if not cv2.countNonZero(cores):
        return writing
    return writing & ~grown(np.asarray(cores, np.uint8), side // 2 + 3)
