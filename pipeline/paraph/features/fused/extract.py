"""All that the default method measures on one signature, as four small arrays."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.features.fused import codebook, texture
from paraph.features.fused.bends import BENDS, bends
from paraph.features.fused.patches import describe
from paraph.features.fused.strokes import Strokes, resample, trace, written
from paraph.features.radon import ANGLES, line_histogram
from paraph.finding.pen import stroke_width
from paraph.finding.rescan import rescan
from paraph.finding.signature import Ink
from paraph.types import Arrays, Pixels, Reals

PATCHES = 160
#: Rarity is stored in steps of this squared distance.
RARITY_STEP = 4.0
_RADON_BINS = 36
#: The parts of `shapes_of` and of `pen`, in order, and their lengths.
SHAPE = {"residuals": codebook.WORDS * (2 + codebook.DIMENSIONS), "bends": BENDS, "radon": _RADON_BINS}
PEN = {"patterns": texture.PATTERNS, "covariances": texture.COVARIANCES}

#: The log of the strokes' width over the signature's spread; the log of a length that grows with the scan's
#: resolution; and 1 for a grey scan or 0 for a bitonal one.
BOLDNESS, ZOOM, SHADED = range(3)

#: Each part is stored in whole steps, well below what it varies within a hand.
_STEPS = {"residuals": 0.012, "bends": 0.006, "radon": 0.01, "patterns": 0.005, "covariances": 0.05}
_LEARNT_FROM = 160  # signatures
_LEARNT_PATCHES = 48  # of each
_CENTRED, _CENTRED_ON = ("lines", "pen"), 32  # signatures
_RADON_PIXELS = 22  # to the signature's spread
_RADON_WINDOW, _RADON_STEP = 15, 10
_MOST_PIXELS = 1_000_000  # at which the grain is measured
_GREY = 0.05  # the share of grey in the ink, above which a scan is not bitonal


def learn_vocabulary(inks: Sequence[Ink]) -> Arrays:
    """A codebook from an even sample of `inks`, both as they are and as they would be on cheques."""
    sample = inks[:: -(-len(inks) // _LEARNT_FROM)]
    views = [view for ink in sample for view in (ink, rescan(ink, 0))]
    patches = max(_LEARNT_PATCHES, codebook.COMMONPLACES // len(sample))
    described = [describe(trace(written(resample(view.pixels))), patches) for view in views]
    learnt = codebook.learn_codebook(described)
    # Stored as differences from what is usual, these take a sixth less room.
    none = {name: np.zeros(1, np.int8) for name in _CENTRED}
    some = [extract_features(learnt | none, ink) for ink in sample[:: 1 + len(sample) // _CENTRED_ON]]
    rows = {name: np.concatenate([one[name] for one in some]) for name in _CENTRED}
    return learnt | {name: codebook.quantise(r.sum(axis=0) / max(len(r), 1)) for name, r in rows.items()}


def extract_features(vocabulary: Arrays, ink: Ink) -> Arrays:
    """The features.

    `patches` (160, 43) int8: each one's place, its shape and its rarity.
    `lines` (1, n) int8: the parts in `SHAPE` that the patches do not give.
    `pen` (1, n) int8: the parts in `PEN`, at the scan's own resolution. A cheque has no row: its grain is
    the scanner's.
    `gauges` (3,) float16: the columns `BOLDNESS`, `ZOOM` and `SHADED`.
    """
    mask = written(resample(ink.pixels))
    strokes = trace(mask)
    patches = np.rint(codebook.embed(vocabulary, *describe(strokes, PATCHES)))
    rarity = codebook.rarity(vocabulary, patches) / RARITY_STEP
    pen, zoom, shaded = np.empty((0, sum(PEN.values())), np.int8), 0.0, False
    if not ink.from_cheque:
        image = resample(ink.pixels, min(1, math.sqrt(_MOST_PIXELS / ink.pixels.size)))
        inked = texture.touched(image)
        grain = {"patterns": texture.patterns(image, inked), "covariances": texture.covariances(image, inked)}
        pen = _joined(grain, vocabulary["pen"])
        zoom, shaded = _scan_of(ink.pixels)
    return {
        "patches": codebook.quantise(np.column_stack([patches, rarity])),
        "lines": _joined({"bends": bends(mask), "radon": _radon_angles(strokes)}, vocabulary["lines"]),
        "pen": pen,
        "gauges": np.array([math.log(strokes.widths.mean()), zoom, shaded], np.float16),
    }


def learn_words(features: Sequence[Arrays]) -> Reals:
    """What `shapes_of` needs, from an even sample of many signatures' features."""
    sample = features[:: len(features) // (4 * _LEARNT_FROM) * 2 + 1]  # an odd step takes rescans too
    patches = [one["patches"][:_LEARNT_PATCHES, :-1] for one in sample]
    return codebook.learn_words(np.concatenate(patches, dtype=np.float32))


def shapes_of(words: Reals, features: Sequence[Arrays]) -> NDArray[np.int8]:
    """A row each of the parts in `SHAPE`, which hardly depend on the pen. Storing it would add a tenth."""
    pooled = codebook.residuals(words, np.array([one["patches"][:, :-1] for one in features], np.float32))
    lines = np.concatenate([one["lines"] for one in features])
    return np.hstack([codebook.quantise(pooled / _STEPS["residuals"]), lines])


def _joined(parts: Mapping[str, Reals], usual: NDArray[np.int8]) -> NDArray[np.int8]:
    steps = np.concatenate([part / _STEPS[name] for name, part in parts.items()])
    return codebook.quantise(steps[None] - usual)


def _scan_of(ink: Pixels) -> tuple[float, bool]:
    darkest, inked = ink.max(), np.count_nonzero(ink)
    # A finer scan makes both the strokes and the whole larger. A writer seldom does.
    zoom = math.log(stroke_width((ink > darkest // 3).view(np.uint8)) * math.hypot(*ink.shape)) / 2
    return zoom, bool(inked - np.count_nonzero(ink == darkest) > _GREY * inked)


def _radon_angles(strokes: Strokes) -> Reals:
    """The local Radon histogram of the centre lines, by angle alone since widths are the pen's."""
    x, y = ((strokes.points - strokes.points.min(axis=1, keepdims=True)) * _RADON_PIXELS).astype(int)
    drawn = np.zeros((y.max() + 2, x.max() + 2), np.uint8)
    drawn[y, x] = 1
    lines = cv2.dilate(drawn, np.ones((2, 2), np.uint8)) > 0
    counts = line_histogram(lines, _RADON_WINDOW, _RADON_STEP).sum(axis=0)
    bins = counts.reshape(_RADON_BINS, ANGLES // _RADON_BINS).sum(axis=1, dtype=np.float32)
    smooth = np.convolve(bins.take(range(-1, _RADON_BINS + 1), mode="wrap"), (1, 2, 1), "valid")
    return texture.root_shares(smooth[None])
