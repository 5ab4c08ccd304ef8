"""Whole pages, for the detector."""

import cv2
import numpy as np
from numpy.random import Generator

from paraph.finding import detector, levels
from paraph.finding.detector import KINDS
from paraph.finding.view import share_within
from paraph.finding.voting import CELL
from paraph.types import Box, Pixels, Reals
from training.examples import Example
from training.pages import cheques, documents
from training.pages.chance import chance, weighted
from training.pages.scans import Scan, scanned
from training.pages.sheet import Sheet

#: An answer that is not asked for.
UNASKED = -100

_PAGES = {
    cheques.front: 72,
    documents.crop: 21,
    cheques.back: 3.5,
    documents.card: 9,
    documents.letter: 2,
    documents.picture: 1.5,
}
#: Signatures are looked for on pages that lie within this many degrees of upright.
_MOST_TILT = 20
#: In pixels: the most that a halved thumbnail has, and how far off a neighbour may be.
_HALVED, _NEAR = 50_000, 250


def draw(rng: Generator) -> list[Example]:
    scan = scanned(weighted(rng, _PAGES)(rng), rng)
    small = detector.thumbnail(scan.pixels)
    # Crops are mostly settled at half the size, where a page need only be told from them.
    if scan.sheet.kind == "crop":
        return [_example(scan, detector.halved(small) if chance(rng, 0.75) else small)]
    is_glanced_at = chance(rng, 0.12 if scan.sheet.kind == "cheque" else 0.3)
    return [_example(scan, image) for image in (small, detector.halved(small))[: 1 + is_glanced_at]]


def _example(scan: Scan, small: Pixels) -> Example:
    """`maps` and `boxes` are by cell. `page` is the kind, the quarter turns, and whether signatures count."""
    sheet, shape = scan.sheet, (len(small) // CELL, small.shape[1] // CELL)
    to_small = np.diag([*np.divide(small.shape, scan.pixels.shape)[::-1], 1]) @ scan.to_image

    def seen(ink: Pixels, x: int = 0, y: int = 0) -> Pixels:
        """Where ink at (x, y) on the sheet lies in the input."""
        matrix = to_small @ np.array([[2, 0, x], [0, 2, y], [0, 0, 1]])
        half = cv2.resize(levels.grown(ink, 1), None, fx=0.5, fy=0.5)
        return np.asarray(cv2.warpPerspective(half, matrix, small.shape[::-1]), np.uint8)

    def by_cell(mask: Pixels) -> Reals:
        return np.asarray(levels.resized(mask, shape) / 255, np.float32)

    planes = detector.planes_of(small)
    visible, is_lost = planes[0] > 0.12, False
    (strokes, paired), boxes = np.zeros((2, *shape), np.float32), np.zeros((4, *shape), np.float32)
    for number, (ink, x, y) in enumerate(sheet.signatures):
        mask = seen(255 * (ink > 0.3 * ink.max()).view(np.uint8), x, y)
        left, top, width, height = cv2.boundingRect((mask > 100).view(np.uint8))
        cover = by_cell(mask * visible)
        is_lost |= bool(cover.sum() < 0.4 * by_cell(mask).sum())  # a scanner may drop a light pen
        boxes[:, cover > strokes] = np.array([[left], [top], [left + width], [top + height]])
        paired[cover > strokes] = _has_neighbour(sheet, number)
        strokes = np.maximum(strokes, cover)
    clutter = by_cell(seen(255 * ((sheet.ink > 20) | (sheet.tint > 60)).view(np.uint8)) * visible)
    paper = by_cell(seen(np.full_like(sheet.ink, 255)))

    has_top = sheet.kind == "cheque" or (sheet.kind == "other" and bool(sheet.signatures))
    is_legible = sheet.kind == "crop" or (sheet.kind != "back" and small.size > _HALVED)
    is_searched = is_legible and abs(scan.degrees) < _MOST_TILT and not is_lost
    page = KINDS.index(sheet.kind), round(scan.degrees / 90) % 4 if has_top else UNASKED, is_searched
    return {
        "planes": planes,
        "maps": np.array([(10 * strokes).clip(0, 1), (10 * clutter).clip(0, 1), paper, paired]),
        "boxes": boxes,
        "page": np.array(page, np.float32),
    }


def _has_neighbour(sheet: Sheet, number: int) -> bool:
    """Whether another signature is near enough to be taken for a part of this one."""
    boxes = [patch.box for patch in sheet.signatures]
    near = Box(*np.add(boxes.pop(number), (-_NEAR, -_NEAR, _NEAR, _NEAR)).tolist())
    return any(share_within(box, near) for box in boxes)
