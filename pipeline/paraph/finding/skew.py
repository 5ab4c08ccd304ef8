"""The slope of a page's lines, from the direction in which its ink piles up most sharply."""

import numpy as np

from paraph.compiled import kernel
from paraph.types import Reals

_SLOPES = np.linspace(-0.3, 0.3, 61, dtype=np.float32)
#: Columns are pooled in strips this wide, in which a line hardly falls.
_STRIP = 16


def slope_of(dark: Reals) -> float:
    """How far lines fall for each pixel to the right. The width of `dark` is a multiple of 16."""
    strips = (dark.reshape(-1, _STRIP) @ np.ones(_STRIP, np.float32)).reshape(len(dark), -1)
    edges = np.ascontiguousarray(np.diff(strips, axis=0).T)
    sharpness = np.zeros_like(_SLOPES)
    _pile_up(edges, _SLOPES * _STRIP, np.zeros(len(dark) + dark.shape[1], np.float32), sharpness)
    return float(_SLOPES[sharpness.argmax()]) if sharpness.any() else 0.0


@kernel
def _pile_up(edges: Reals, falls: Reals, profile: Reals, sharpness: Reals) -> None:
    """For each fall from strip to strip, the energy of the `edges` (strips, rows) summed along it."""
    strips, rows = edges.shape
    for number, fall in enumerate(falls):
        profile[:] = 0
        for strip in range(strips):
            shifted = profile[round((len(profile) - rows) / 2 - fall * (strip - strips / 2)) :]
            for row in range(rows):
                shifted[row] += edges[strip, row]
        for value in profile:
            sharpness[number] += value * value
