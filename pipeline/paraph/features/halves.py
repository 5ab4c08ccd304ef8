"""A signature with half of it missing."""

import cv2

from paraph.finding.signature import Ink


def halves(ink: Ink) -> tuple[Ink, Ink]:
    """Its left half and its right half, each cropped as the finder would."""
    width = max(1, ink.pixels.shape[1] // 2)
    return _cropped(ink, slice(None, width)), _cropped(ink, slice(-width, None))


def _cropped(ink: Ink, columns: slice) -> Ink:
    part = ink.pixels[:, columns]
    x, y, width, height = cv2.boundingRect(part)
    # Marked as from a cheque, so that no time goes into the grain of the line.
    return Ink(part[y : y + height, x : x + width].copy() if width else ink.pixels, from_cheque=True)
