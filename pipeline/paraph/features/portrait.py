"""All that the default method measures on one signature, as three small arrays."""

from collections.abc import Sequence

import cv2
import numpy as np

from paraph.features import codebook, texture
from paraph.features.patches import describe
from paraph.features.radon import ANGLES, line_histogram
from paraph.features.strokes import Strokes, resample, trace, written
from paraph.features.strokes_kernel import Reals
from paraph.ink.rescan import rescan
from paraph.ink.signature import Ink
from paraph.types import Arrays, Pixels

#: Patches are taken at this many points, and the first `KEPT_PATCHES` are stored.
PATCHES, KEPT_PATCHES = 256, 160
#: Rarity is stored in steps of this squared distance.
RARITY_STEP = 4.0
_RADON_BINS = 36
#: The parts of `shape` and `pen`, in order, and their lengths.
SHAPE = {
    "residuals": codebook.WORDS * (2 + codebook.DIMENSIONS),
    "bends": texture.BENDS,
    "radon": _RADON_BINS,
}
PEN = {"patterns": texture.PATTERNS, "covariances": texture.COVARIANCES}

_LEARNT_FROM = 160  # signatures
_LEARNT_PATCHES = 48  # of each
_RADON_PIXELS = 22  # to the signature's spread
_RADON_WINDOW, _RADON_STEP = 15, 5
_SHADED = 0.05  # the share of grey in the ink, above which a scan is not bitonal


def learn_vocabulary(inks: Sequence[Ink]) -> Arrays:
    """A codebook from an even sample of `inks`, both as they are and as they would be on cheques."""
    sample = inks[:: -(-len(inks) // _LEARNT_FROM)]
    views = [view for ink in sample for view in (ink, rescan(ink, 0))]
    patches = max(_LEARNT_PATCHES, codebook.COMMONPLACES // len(sample))
    return codebook.learn_codebook([describe(trace(written(resample(v.pixels))), patches) for v in views])


def portray(vocabulary: Arrays, ink: Ink) -> Arrays:
    """The features, all int8.

    `patches` (160, 43): each one's place, its shape and its rarity.
    `shape`: the parts in `SHAPE`, none of which depends much on the pen.
    `pen`: 1 for a grey scan or 0 for a bitonal one, then the parts in `PEN`. It is empty for ink from a
    cheque, where the grain is the scanner's.
    """
    image = resample(ink.pixels)
    mask = written(image)
    strokes = trace(mask)
    patches = codebook.embed(vocabulary, *describe(strokes, PATCHES))
    kept = np.rint(patches[:KEPT_PATCHES])
    shape = [
        codebook.residuals(vocabulary, patches) / 0.009,
        texture.bends(mask) / 0.005,
        _radon_angles(strokes) / 0.01,
    ]
    pen = np.empty(0) if ink.from_cheque else _pen(ink.pixels, image)
    return {
        "patches": codebook.quantise(
            np.column_stack([kept, codebook.rarity(vocabulary, kept) / RARITY_STEP])
        ),
        "shape": codebook.quantise(np.concatenate(shape)),
        "pen": codebook.quantise(pen),
    }


def _pen(ink: Pixels, image: Pixels) -> Reals:
    inked = np.count_nonzero(ink)
    shaded = inked - np.count_nonzero(ink == ink.max()) > _SHADED * inked
    return np.concatenate([[shaded], texture.patterns(ink) / 0.005, texture.covariances(image) / 0.045])


def _radon_angles(strokes: Strokes) -> Reals:
    """The local Radon histogram of the centre lines, by angle alone since widths are the pen's."""
    x, y = ((strokes.points - strokes.points.min(axis=0)) * _RADON_PIXELS).astype(int).T
    drawn = np.zeros((y.max() + 2, x.max() + 2), np.uint8)
    drawn[y, x] = 1
    lines = cv2.dilate(drawn, np.ones((2, 2), np.uint8)) > 0
    counts = line_histogram(lines, _RADON_WINDOW, _RADON_STEP).sum(axis=0)
    bins = counts.reshape(_RADON_BINS, ANGLES // _RADON_BINS).sum(axis=1)
    bins = 2 * bins + np.roll(bins, 1) + np.roll(bins, -1)
    return np.sqrt(bins / max(bins.sum(), 1), dtype=np.float32)
