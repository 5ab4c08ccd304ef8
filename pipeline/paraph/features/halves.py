"""A signature with half of it missing."""

import cv2

from paraph.finding.signature import Ink

#: A little over half, since a larger part is the harder to tell from the whole.
_SHARE = 0.55


def halves(ink: Ink) -> tuple[Ink, Ink]:
    """Its left part and its right part, each cropped as the finder would."""
    width = max(1, round(_SHARE * ink.pixels.shape[1]))
    return _cropped(ink, slice(None, width)), _cropped(ink, slice(-width, None))


def _cropped(ink: Ink, columns: slice) -> Ink:
    part = ink.pixels[:, columns]
    x, y, width, height = cv2.boundingRect(part)
    # Marked as from a cheque, so that no time goes into the grain of the line.
    return Ink(part[y : y + height, x : x + width].copy() if width else ink.pixels, from_cheque=True)
