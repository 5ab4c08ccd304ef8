"""Helpers that draw, move and compare images for the tests of `paraph.finding`."""

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from paraph.synthetic.cheques import draw_cheque
from paraph.synthetic.signatures import draw_signature
from paraph.types import Box


@cache
def cheque(design, signed=True, grey=False):
    return draw_cheque(draw_signature(design, 0) if signed else None, design, design, grey=grey)


def overlap(one, other):
    """The area that two boxes share, over the area of their union."""
    sides = np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])
    both = sides.clip(0).prod()
    return both / (sum(np.subtract(box[2:], box[:2]).prod() for box in (one, other)) - both)


def likeness(one, other):
    """The correlation of two inks, blurred and brought to one size."""
    small = [cv2.resize(ink.pixels, (60, 24), interpolation=cv2.INTER_AREA).ravel() for ink in (one, other)]
    return np.corrcoef(small)[0, 1]


def rescanned(pixels, box, degrees=0, zoom=1, margins=(0, 0, 0, 0), lid=255):
    """The page turned, scaled and laid on a larger glass, and where its box went."""

    def corners(x0, y0, x1, y1):
        return np.array([(x, y, 1) for x in (x0, x1) for y in (y0, y1)]) @ matrix.T

    matrix = cv2.getRotationMatrix2D((0, 0), degrees, zoom)
    page = corners(0, 0, *pixels.shape[::-1])
    matrix[:, 2] = margins[:2] - page.min(axis=0)
    size = np.rint(np.ptp(page, axis=0) + margins[:2] + margins[2:]).astype(int)
    source = cv2.GaussianBlur(pixels, (0, 0), 0.4 / zoom) if zoom < 1 else pixels
    moved = corners(*box)
    return cv2.warpAffine(source, matrix, size, borderValue=lid), Box(
        *map(int, (*moved.min(0), *moved.max(0)))
    )


def shaded(pixels, ink, paper):
    return np.rint(ink + pixels / 255 * (paper - ink)).astype(np.uint8)


def printed(pixels, text, at, size):
    image = Image.fromarray(pixels).copy()
    ImageDraw.Draw(image).text(at, text, 0, ImageFont.load_default(size), anchor="ls")
    return np.array(image)


def laid(page, signature, x, y):
    """The page with a signature on it, and the signature's box."""
    page = page.copy()
    under = page[y : y + signature.shape[0], x : x + signature.shape[1]]
    np.minimum(under, signature, out=under)
    left, top, width, height = cv2.boundingRect((signature < 128).astype(np.uint8))
    return page, Box(x + left, y + top, x + left + width, y + top + height)


def signed_twice(first, second, stacked=False, gap=25, design=0):
    """A cheque with two signatures close together in the place for one, and their boxes."""
    page, place = cheque(design, signed=False)[0], cheque(design)[1]
    right, bottom, boxes = place.x1, place.y1, []
    for signature in (second, first):
        x, y, width, height = cv2.boundingRect((signature < 128).astype(np.uint8))
        zoom = min(260 / width, 80 / height)
        bold = cv2.erode(signature[y : y + height, x : x + width], np.ones((2, 2), np.uint8))
        small = cv2.resize(bold, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        bitonal = np.where(small < 190, 0, 255).astype(np.uint8)
        page, box = laid(page, bitonal, right - small.shape[1], bottom - len(small))
        right, bottom = (right, box.y0 - gap) if stacked else (box.x0 - gap, bottom)
        boxes.insert(0, box)
    return page, boxes
