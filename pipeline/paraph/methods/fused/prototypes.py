"""The patches that recur in a writer's signatures, and how well another signature can be made of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.features.fused import codebook
from paraph.features.fused.extract import RARITY_STEP
from paraph.types import Arrays, Floats, Reals

#: (n, 59), as `extract_features` gives them, or (signatures, n, 59).
Patches = NDArray[np.int8]

#: From ten references on. Each prototype then averages several patches, which evens out their noise.
_PROTOTYPES = 640
#: So few show only the rough course of the strokes, which an imitator gets right too.
_ROUGH = 12
#: Squared distances: those well below the first are all as good as none, and prototypes that are about as
#: near as the nearest, by the second, are blended.
_NEAR, _BLEND = 0.3 * codebook.LENGTH**2, 0.12 * codebook.LENGTH**2
#: The share of the worst patches that may be remains of print, or a stroke that it cut.
_DOUBTFUL = 0.3
_HELD_OUT = 10


class Fit(NamedTuple):
    """Means of logs over each signature's patches."""

    #: How near they are to the writer's, and how much nearer without the worst of them.
    likeness: Floats
    blemishes: Floats
    #: How far they are from anyone's. A close match of a rare patch tells more.
    rarity: Floats


def train(references: Sequence[Sequence[Patches]]) -> Arrays:
    """From each reference's views: as it was written, then its rescans."""
    views = np.array(references)
    patches = views[..., :-1].astype(np.float32).reshape(len(views), -1, views.shape[-1] - 1)
    every = np.concatenate(patches)
    prototypes = codebook.cluster(every, int(_PROTOTYPES * math.sqrt(min(len(views) / 10, 1))))
    novelty = np.log1p(views[..., -1] * (RARITY_STEP / _NEAR)).mean()
    return {
        "prototypes": codebook.quantise(prototypes),
        "rough": codebook.quantise(codebook.cluster(every, _ROUGH)),
        "traits": np.array([_steadiness(prototypes, patches, views[:, 1]), novelty]),
    }


def fit(model: Arrays, signatures: Patches) -> Fit:
    prototypes, rough = model["prototypes"].astype(np.float32), model["rough"].astype(np.float32)
    nearness = np.sort([_nearness(prototypes, patches) for patches in signatures]).astype(np.float64)
    return Fit(
        likeness=nearness.mean(axis=1),
        blemishes=nearness[:, int(_DOUBTFUL * nearness.shape[1]) :].mean(axis=1) - nearness.mean(axis=1),
        rarity=np.array([_rarity(rough, patches) for patches in signatures]),
    )


def _nearness(prototypes: Reals, patches: Patches) -> Reals:
    """Of each patch to a blend of its nearest prototypes: a hand moves between its own variants."""
    own = patches[:, :-1].astype(np.float32)
    shares = codebook.closeness(prototypes, own)
    shares -= shares.max(axis=0)
    shares *= 2 / _BLEND
    np.exp(np.maximum(shares, -30, out=shares), out=shares)
    errors = own - shares.T @ prototypes / shares.sum(axis=0)[:, None]
    return np.asarray(-np.log1p(np.einsum("ij,ij->i", errors, errors) / _NEAR))


def _rarity(rough: Reals, patches: Patches) -> float:
    distances = np.minimum(patches[:, -1] * RARITY_STEP, codebook.nearest(rough, patches[:, :-1].astype("f")))
    return float(np.log1p(distances / _NEAR).mean())


def _steadiness(prototypes: Reals, patches: Reals, rescans: Patches) -> float:
    """The likeness of each reference's rescan to the prototypes without its own patches. 0 for a lone one."""
    if len(patches) < 2:
        return 0.0
    counts, sums = np.zeros((len(patches), len(prototypes))), np.zeros((len(patches), *prototypes.shape), "f")
    for own, count, total in zip(patches, counts, sums, strict=True):
        nearest = codebook.closeness(prototypes, own).argmax(axis=0)
        np.add.at(count, nearest, 1)
        np.add.at(total, nearest, own)
    without = zip(counts.sum(axis=0) - counts, sums.sum(axis=0) - sums, rescans[:_HELD_OUT], strict=False)
    return float(
        np.mean([_nearness((s[n > 0] / n[n > 0, None]).astype("f"), one).mean() for n, s, one in without])
    )
