"""Two signatures, one above the other, that the detector took for one."""

import cv2
import numpy as np

from paraph.finding.quality import FAINTEST_INK
from paraph.finding.view import View
from paraph.types import Box

#: Each of the two is at least this share of the cheque's height, and has this share of the ink.
_LEAST_HEIGHT, _LEAST_INK = 0.11, 0.22
#: The row between them has at most this many inked pixels: the width of one fine stroke.
_WAIST = 3
#: This share of the narrower lies over or under the other, as the words of a steeply rising name do not.
_IN_LINE = 0.75


def stacked(dark: View, height: int) -> list[Box]:
    """The boxes, in the pixels of cleaned ink, of two signatures with a clear row between them, or none."""
    inked = (dark.pixels >= FAINTEST_INK).view(np.uint8)
    rows = inked.sum(axis=1)
    above = rows.cumsum() / max(1, rows.sum())
    between = np.flatnonzero((above > _LEAST_INK) & (above < 1 - _LEAST_INK) & (rows <= _WAIST))
    if not len(between):
        return []
    cut = int(between[rows[between].argmin()])
    boxes = []
    for top, part in ((0, inked[:cut]), (cut, inked[cut:])):
        x, y, width, tall = cv2.boundingRect(part)
        boxes.append(Box(x, top + y, x + width, top + y + tall))
    x0, y0, x1, y1 = np.array(boxes).T
    in_line = x1.min() - x0.max() >= _IN_LINE * (x1 - x0).min()
    return boxes if in_line and (y1 - y0).min() >= _LEAST_HEIGHT * height else []
