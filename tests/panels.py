"""A stand-in for the finder, by which a test says exactly what is found on a page and how surely.

A page is crops one under another, and its top row of pixels describes them. The real finder cleans each crop.
"""

import numpy as np
from PIL import Image

from paraph.finding import find
from paraph.finding.signature import Finding, Signature
from paraph.types import Box

HEIGHT, WIDTH = 500, 1300
DOUBT = "the finder is unsure that this is the whole signature"
_REMARKS = {"": (None, ""), "doubt": (None, DOUBT), "coarse": ("poor-image", "the cheque is too coarse")}
_real = find.find_signatures


def page(path, *crops, confidences=(), remark=""):
    """Write a page of these image files. Confidences are in per cent, highest first."""
    pixels = np.full((HEIGHT * len(crops), WIDTH), 255, np.uint8)
    for index, crop in enumerate(map(np.asarray, map(Image.open, crops))):
        pixels[HEIGHT * index + 8 :, 8:][: crop.shape[0], : crop.shape[1]] = crop
    pixels[0, : 1 + len(crops)] = [list(_REMARKS).index(remark), *(confidences or [100] * len(crops))]
    Image.fromarray(pixels).save(path)
    return path


def find_signatures(pixels, **options):
    if pixels.shape[1] != WIDTH:
        return _real(pixels, **options)
    signatures = []
    for index, top in enumerate(range(0, len(pixels), HEIGHT)):
        (found,) = _real(pixels[top + 1 : top + HEIGHT], layout="crop").signatures
        box = Box(*np.add(found.box, (0, top + 1, 0, top + 1)).tolist())
        signatures.append(Signature(found.ink, box, int(pixels[0, 1 + index]) / 100))
    return Finding("crop", tuple(signatures), *list(_REMARKS.values())[pixels[0, 0]])
