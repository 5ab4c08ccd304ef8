"""All that the default method measures on one signature, as three small arrays."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from paraph import networks
from paraph.features.fused import codebook, texture
from paraph.features.fused.frame import SPREAD, framed, grid_of
from paraph.features.fused.patches import describe
from paraph.features.fused.strokes import resample, trace, written
from paraph.finding.pen import stroke_width
from paraph.finding.rescan import rescan
from paraph.finding.signature import Ink
from paraph.types import Arrays, Pixels, Reals

PATCHES = 160
#: A patch's shape has this many principal components, the largest first.
DIMENSIONS = 56
#: Rarity is stored in steps of this squared distance.
RARITY_STEP = 4.0
#: The parts of `pen`, in order, and their lengths.
PEN = {"patterns": texture.PATTERNS, "covariances": texture.COVARIANCES}
#: The logs of the strokes' width over the signature's spread, of that width in pixels and of the diagonal in
#: pixels; and 1 for a grey scan or 0 for a bitonal one. A cheque has only the first.
BOLDNESS, WIDTH, SIZE, SHADED = range(4)

#: How many components of each description go into the shape.
_COUNTED, _LEARNT = 48, 32
#: Each part is stored in whole steps, well below what it varies within a hand.
_STEPS = {"patterns": 0.005, "covariances": 0.05}
_LEARNT_FROM = 160  # signatures
_LEARNT_PATCHES = 64  # of each
_CENTRED_ON = 32  # signatures
_MOST_PIXELS = 1_000_000  # at which the grain is measured
_GREY = 0.05  # the share of grey in the ink, above which a scan is not bitonal


class _Patches(NamedTuple):
    """Places along the strokes, each described twice. The two descriptions err on different signatures."""

    places: Reals
    #: The strokes' directions and swelling, counted in cells.
    counted: Reals
    #: By the describer network.
    learnt: Reals
    widths: Reals


def learn_vocabulary(inks: Sequence[Ink]) -> Arrays:
    """From an even sample of `inks`, both as they are and as they would be on cheques."""
    sample = inks[:: -(-len(inks) // _LEARNT_FROM)]
    count = max(_LEARNT_PATCHES, codebook.COMMONPLACES // len(sample))
    each = [_patches(view, count) for ink in sample for view in (ink, rescan(ink, 0))]
    every = _Patches(*map(np.concatenate, zip(*each, strict=True)))
    axes = {
        "counted": codebook.learn_axes(every.counted, _COUNTED),
        "learnt": codebook.learn_axes(every.learnt, _LEARNT),
    }
    axes["both"] = codebook.learn_axes(_both(axes, every), DIMENSIONS, whitening=0)
    commonplaces = codebook.cluster(_embedded(axes, every), codebook.COMMONPLACES)
    # Stored as differences from what is usual, the grain takes a sixth less room.
    grains = np.concatenate([_grain(ink) for ink in sample[:: 1 + len(sample) // _CENTRED_ON]])
    return axes | {"commonplaces": commonplaces, "pen": grains.sum(axis=0) / max(len(grains), 1)}


def extract_features(vocabulary: Arrays, ink: Ink) -> Arrays:
    """The features.

    `patches` (160, 59) int8: each one's place, its shape and its rarity.
    `pen` (1, n) int8: the parts in `PEN`, at the scan's own resolution. A cheque has no row: its grain is
    the scanner's.
    `gauges` (4,) float16: the columns from `BOLDNESS` to `SHADED`.
    """
    described = _patches(ink, PATCHES)
    patches = np.rint(_embedded(vocabulary, described))
    rarity = codebook.nearest(vocabulary["commonplaces"], patches) / RARITY_STEP
    scan = (0, 0, 0) if ink.from_cheque else _scan_of(ink.pixels)
    return {
        "patches": codebook.quantise(np.column_stack([patches, rarity])),
        "pen": codebook.quantise(_grain(ink) - vocabulary["pen"]),
        "gauges": np.array([math.log(described.widths.mean()), *scan], np.float16),
    }


def is_crop(features: Arrays) -> bool:
    return bool(features["gauges"][SIZE])


def _patches(ink: Ink, count: int) -> _Patches:
    image = resample(ink.pixels)
    strokes = trace(written(image))
    places, counted = describe(strokes, count)
    planes, origin = framed(image, strokes)
    (learnt,) = networks.run("describer", planes, grid=grid_of(SPREAD * places + origin, planes))
    return _Patches(places, counted, learnt[:, 0].T, strokes.widths)


def _both(axes: Mapping[str, Reals], patches: _Patches) -> Reals:
    counted, learnt = axes["counted"], axes["learnt"]
    return np.hstack([codebook.project(counted, patches.counted), codebook.project(learnt, patches.learnt)])


def _embedded(axes: Mapping[str, Reals], patches: _Patches) -> Reals:
    return codebook.embed(axes["both"], patches.places, _both(axes, patches))


def _grain(ink: Ink) -> Reals:
    if ink.from_cheque:
        return np.empty((0, sum(PEN.values())), np.float32)
    image = resample(ink.pixels, min(1, math.sqrt(_MOST_PIXELS / ink.pixels.size)))
    inked = texture.touched(image)
    parts = {"patterns": texture.patterns(image, inked), "covariances": texture.covariances(image, inked)}
    return np.concatenate([part / _STEPS[name] for name, part in parts.items()])[None]


def _scan_of(ink: Pixels) -> tuple[float, float, bool]:
    darkest, inked = ink.max(), np.count_nonzero(ink)
    width = stroke_width((ink > darkest // 3).view(np.uint8))
    is_shaded = inked - np.count_nonzero(ink == darkest) > _GREY * inked
    return math.log(width), math.log(math.hypot(*ink.shape)), bool(is_shaded)
