"""Windows around single signatures, for the cleaner."""

import cv2
import numpy as np
from numpy.random import Generator

from paraph.finding import cleaner, levels
from paraph.finding.view import union
from paraph.types import Box, Pixels
from training.examples import Example
from training.pages import cheques, documents, printing
from training.pages.chance import chance, noise
from training.pages.scanners import Scanner
from training.pages.sheet import Patch, Sheet


def draw(rng: Generator) -> list[Example]:
    """Windows around the signatures of a few sheets."""
    sheets = [documents.crop(rng, printed=0.8), (cheques.front if chance(rng, 0.93) else documents.card)(rng)]
    examples = [_example(sheet, patch, patch.box) for sheet in sheets for patch in sheet.signatures[:3]]
    page = sheets[1]
    for patch in page.signatures:
        patch.on(page.ink)
        patch.on(page.written)
    return examples + [example for _ in range(4) if (example := _anywhere(page))]


def _anywhere(sheet: Sheet) -> Example:
    """Sign at a random place, which crosses far more print than the right one does, or leave it empty."""
    rng, sheet.signatures = sheet.rng, []
    x, y = rng.uniform(0.02, 0.7), rng.uniform(0.3, 0.95)
    area = x, y - rng.uniform(0.12, 0.26), x + rng.uniform(0.2, 0.38), y
    if chance(rng, 0.05) and sheet.kind == "cheque":
        if chance(rng, 0.6):
            sheet.paste(printing.smudge(rng), x + 0.1, y - 0.07)
        return _example(sheet, None, sheet.box(area))
    patch, unmarked = sheet.sign(area), sheet.ink.copy()
    _obstruct(sheet, patch.box)
    # Nothing could tell a signature from the handwriting that it lies right on top of.
    is_distinct = np.count_nonzero(_written_in(sheet, patch.box)) < 0.35 * np.count_nonzero(patch.ink)
    # The detector may take what obstructs a signature for a part of it.
    left, top, width, height = cv2.boundingRect(sheet.ink - unmarked)
    obstacle = Box(left, top, left + width, top + height) if width and chance(rng, 0.3) else patch.box
    example = _example(sheet, patch, union(patch.box, obstacle)) if is_distinct else {}
    sheet.ink = unmarked
    return example


def _written_in(sheet: Sheet, box: Box) -> Pixels:
    return sheet.written[max(0, box.y0) : box.y1, max(0, box.x0) : box.x1]


def _obstruct(sheet: Sheet, box: Box) -> None:
    """Perhaps put a stamp, an icon or small print right where a signature is."""
    rng, sheet.mirrored = sheet.rng, False
    x, y = rng.uniform(np.subtract(box[:2], 30), np.add(box[2:], 30)) / (sheet.width, sheet.height)
    if chance(rng, 0.25):
        aside = rng.normal(0, 50, 2) / (sheet.width, sheet.height)
        sheet.paste(printing.stamp(rng), x + aside[0], y + aside[1], min(1, rng.uniform(0.5, 1.3)))
    if chance(rng, 0.2):
        sheet.ornament_beside(box)
    if chance(rng, 0.15):
        sheet.logo(x, y, rng.uniform(22, 60))
        sheet.paragraph(x + 0.02, y, 0.07, 3, 0.5)


def _given_box(true: Box, rng: Generator, *, alone: bool) -> Box:
    """The box as the detector might give it, or as loosely as a person might."""
    sides = np.tile(np.subtract(true[2:], true[:2]), 2)
    outwards = rng.normal(0, 3 + 0.04 * sides) + sides * rng.uniform(-0.2, 0.2, 4) * (rng.random(4) < 0.2)
    if alone and chance(rng, 0.18):
        outwards = rng.uniform(0, 1, 4) * (15 + 0.25 * sides)
    x0, y0, x1, y1 = np.rint(np.add(true, outwards * (-1, -1, 1, 1))).astype(int).tolist()
    return Box(x0, y0, max(x1, x0 + 16), max(y1, y0 + 16))


def _example(sheet: Sheet, signature: Patch | None, place: Box) -> Example:
    """`covered` is the signature's share of each pixel's ink. An empty place near writing gives nothing."""
    rng = sheet.rng
    box = _given_box(place, rng, alone=len(sheet.signatures) == 1)
    x0, y0, x1, y1 = window = cleaner.window_around(box)
    size = x1 - x0, y1 - y0
    if signature is None and (_written_in(sheet, window) > 0).mean() > 0.004:
        return {}
    degrees = rng.normal(0, 0.8) * (sheet.kind != "crop")
    skew = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)

    def cut(patches: list[Patch]) -> Pixels:
        canvas = np.zeros(size[::-1], np.uint8)
        for ink, x, y in patches:
            Patch(ink, x - x0, y - y0).on(canvas)
        return np.asarray(cv2.warpAffine(canvas, skew, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)

    own = cut([signature] if signature else [])
    if chance(rng, 0.15):  # a copier drops the light parts of a stroke, and leaves dots and dashes
        worn = 0.75 + 0.35 * noise(rng, own.shape, rng.uniform(2, 5)) + 0.2 * noise(rng, own.shape, 40)
        own = (own * (worn * rng.uniform(0.7, 1.1)).clip(0, 1) ** 2).astype(np.uint8)
    others = cut([Patch(sheet.ink, 0, 0), *(patch for patch in sheet.signatures if patch is not signature)])
    tint = cut([Patch(sheet.tint, 0, 0)])
    grey = np.asarray(cv2.multiply(~np.maximum(own, others), ~tint, scale=1 / 255), np.uint8)
    scanner = Scanner.random(rng)
    dark = levels.darkness(levels.resized(scanner.scan(grey, rng), grey.shape))
    own, others = (levels.resized(scanner.optics(ink), grey.shape) for ink in (own, others))
    # Where inks overlap, a stroke ends at its edge. Elsewhere its soft rim is its own too.
    core = own > 0.45 * levels.grown(own, 2)
    covered = (own > 10) & (core | (own >= others))

    shape = cleaner.input_shape(dark.shape, box, stride=32)
    planes = cleaner.planes_of(dark, Box(box.x0 - x0, box.y0 - y0, box.x1 - x0, box.y1 - y0), shape)
    share = levels.resized(dark * covered, shape) / levels.resized(dark, shape).clip(1)
    return {"planes": planes, "covered": share.clip(0, 1).astype(np.float32)[None]}
