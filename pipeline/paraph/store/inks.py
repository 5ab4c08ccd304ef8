"""A cleaned signature as arrays that compress well."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.finding.signature import LEVELS, Ink
from paraph.types import Arrays, Pixels

_SHADES = LEVELS - 1
_STEP = 255 // _SHADES
#: A byte holds three shades, as digits with these values.
_DIGITS = _SHADES ** np.arange(3, dtype=np.uint8)
_SHADES_IN = (_STEP * (np.arange(256)[:, None] // _DIGITS % _SHADES + 1)).astype(np.uint8)
_NEIGHBOURS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def ink_arrays(ink: Ink | None) -> Arrays:
    """Where the ink is, and apart from that how dark its light rims and its dark cores are."""
    if ink is None:
        return {}
    inked = ink.pixels > 0
    rims, cores = (_packed(ink.pixels.take(part)) for part in _rims_and_cores(inked))
    return {
        "form": np.array([*inked.shape, ink.from_cheque], np.int32),
        "inked": np.packbits(inked, axis=1).T.ravel(),  # down a column of bytes, little changes
        "rims": rims,
        "cores": cores,
    }


def ink_of(record: Arrays) -> Ink:
    height, width, from_cheque = record["form"]
    rows = np.ascontiguousarray(record["inked"].reshape(-1, height).T)
    inked = np.unpackbits(rows, axis=1, count=width).view(bool)
    pixels = np.zeros((height, width), np.uint8)
    for name, part in zip(("rims", "cores"), _rims_and_cores(inked), strict=True):
        pixels.put(part, _SHADES_IN.take(record[name], axis=0))
    return Ink(pixels, bool(from_cheque))


def _rims_and_cores(inked: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The flat indices of the inked pixels that have paper on one of their four sides, and of the others."""
    every = np.flatnonzero(inked)
    is_core = cv2.erode(inked.view(np.uint8), _NEIGHBOURS).take(every).view(bool)
    return every.compress(~is_core), every.compress(is_core)


def _packed(shades: Pixels) -> Pixels:
    digits = np.zeros(len(shades) + -len(shades) % len(_DIGITS), np.uint8)
    digits[: len(shades)] = shades // _STEP - 1
    first, second, third = digits.reshape(-1, len(_DIGITS)).T
    return np.asarray(first + second * _DIGITS[1] + third * _DIGITS[2], np.uint8)
