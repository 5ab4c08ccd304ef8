"""Find the signature in an image."""

from typing import Literal

import cv2
import numpy as np

from paraph.errors import Unreadable
from paraph.ink import levels
from paraph.ink.signature import Finding, Ink
from paraph.types import Box, Pixels


def find_signature(
    pixels: Pixels,
    *,
    layout: Literal["auto", "crop", "cheque"] = "auto",
    box: Box | None = None,
    region: tuple[float, float, float, float] | None = None,
    trace: None = None,
) -> Finding:
    """Part the signature in grey `pixels` (255 is white) from its paper."""
    left = top = 0
    if box is not None:
        if not (0 <= box.x0 < box.x1 <= pixels.shape[1] and 0 <= box.y0 < box.y1 <= pixels.shape[0]):
            raise Unreadable(f"the box {tuple(box)} lies outside the image")
        left, top, pixels = box.x0, box.y0, pixels[box.y0 : box.y1, box.x0 : box.x1]
    dark = levels.darkness(pixels, 40)
    ink = levels.strength(dark, levels.pen_darkness(dark))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    keep = (np.bincount(labels[ink >= levels.SOLID], minlength=count) > 1) & (stats[:, 4] >= 12)
    ink = ink * keep[labels]
    x, y, width, height = cv2.boundingRect(ink)
    if max(width, height) < 20:
        return Finding("crop", problem="unsigned", detail="the image holds no writing")
    found = Box(left + x, top + y, left + x + width, top + y + height)
    return Finding("crop", Ink(ink[y : y + height, x : x + width].copy()), found)
