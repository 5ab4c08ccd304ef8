"""Two models of a writer's patches: prototypes match them one by one, and an HMM reads them in order."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from paraph.features.fused import codebook
from paraph.features.fused.extract import RARITY_STEP
from paraph.methods.hmm.scoring import even_split, ring_log_likelihood
from paraph.types import Arrays, Floats, Reals

#: (n, 43), as `extract_features` gives them, or (signatures, n, 43).
Patches = NDArray[np.int8]

#: With ten references. Each prototype then averages some twenty patches, which evens out their noise.
_PROTOTYPES = 320
_MOST_PROTOTYPES = 480
#: Squared distances well below this are all as good as none.
_NEAR = 0.1 * codebook.LENGTH**2
#: How far the rarity of a patch excuses its distance, and makes a close match the more telling.
_RARITY = 0.8
#: The share of the worst patches that is ignored: they are often remains of print, or a stroke that it cut.
_IGNORED = 0.3

_STATES = 40
_FRAME_LENGTH = 8.0  # in standard deviations of a state
_LONGEST_JUMP = 2
_ROUNDS = 3


def prototypes_of(views: Sequence[Patches], references: int) -> NDArray[np.int8]:
    """The patches that recur in a writer's signatures, as (k, 42)."""
    count = min(int(_PROTOTYPES * math.sqrt(references / 10)), _MOST_PROTOTYPES)
    return codebook.quantise(codebook.cluster(np.concatenate(views)[:, :-1].astype(np.float32), count))


def likeness(prototypes: NDArray[np.int8], signatures: Patches) -> Floats:
    """How much nearer each one's patches are to the writer's than to anyone's, as a mean log ratio."""
    pool = prototypes.astype(np.float32)
    return _log_ratio(np.array([_nearest(pool, patches) for patches in signatures]), signatures)


def steadiness(written: Sequence[Patches], rescanned: Sequence[Patches]) -> float:
    """The likeness of each reference's rescan to the nearest third of the others, or 0 for a lone one."""
    if len(written) < 2:
        return 0.0
    pools = [patches[:, :-1].astype(np.float32) for patches in written]
    ratios = []
    for index, patches in enumerate(rescanned):
        distances = np.sort([_nearest(pool, patches) for pool in pools[:index] + pools[index + 1 :]], axis=0)
        ratios.append(_log_ratio(distances[: math.ceil(len(distances) / 3)].mean(axis=0), patches))
    return float(np.mean(ratios))


def novelty(views: Sequence[Patches]) -> float:
    """How far a writer's patches lie from anyone's, as a mean log."""
    return float(_log_rarity(np.concatenate(views)).mean())


def _log_rarity(patches: Patches) -> Floats:
    return np.asarray(np.log1p(patches[..., -1] * (RARITY_STEP / _NEAR)))


def _nearest(prototypes: Reals, patches: Patches) -> Reals:
    return codebook.nearest(prototypes, patches[:, :-1].astype(np.float32))


def _log_ratio(distances: Reals, patches: Patches) -> Floats:
    ratios = _RARITY * _log_rarity(patches) - np.log1p(distances / _NEAR)
    return np.asarray(np.sort(ratios)[..., int(_IGNORED * ratios.shape[-1]) :].mean(axis=-1))


def train_hmm(views: Sequence[Patches]) -> Arrays:
    """A ring, so that a signature may start or end anywhere: a cheque's print can cut it short."""
    from paraph.methods.hmm.training import Ring

    sequences = list(_frames(np.array(views)))
    ring = Ring(even_split(sequences, _STATES), _LONGEST_JUMP, _STATES / len(sequences[0]), _ROUNDS)
    ring.fit_sequences(sequences)
    return {"jumps": ring.jumps.astype(np.float32), "emissions": ring.emissions_.astype(np.float16)}


def log_likelihood(jumps: Floats, emissions: Floats, signatures: Patches) -> Floats:
    """The log-likelihood of each one's patches from left to right, by frame and over its squared length."""
    jumps, emissions = jumps.astype(np.float64), emissions.astype(np.float64)
    sequences = _frames(signatures)
    likelihoods = np.array([ring_log_likelihood(jumps, emissions, frames) for frames in sequences])
    return np.asarray(likelihoods / sequences.shape[1] / _FRAME_LENGTH**2)


def _frames(signatures: Patches) -> Floats:
    """(signatures, frames, d): upright strips of equal ink, as height, shape and its change downwards."""
    rightwards = signatures[..., 0].argsort(kind="stable")
    ordered = signatures[np.arange(len(signatures))[:, None], rightwards, 1:-1].astype(np.float32)
    heights = ordered[..., 0] - ordered[..., 0].mean(axis=1, keepdims=True)
    heights *= 0.7 / (heights.std(axis=1, keepdims=True) + 1e-3)
    table = np.concatenate([ordered, ordered[..., 1:] * heights[..., None]], axis=2)
    halves = table[:, ::2] + table[:, 1::2]  # a frame has four patches, and shares two with the next
    frames: Floats = halves[:, 1:] + halves[:, :-1]
    frames *= (_FRAME_LENGTH / np.sqrt(np.einsum("ijk,ijk->ij", frames, frames) + 1e-9))[..., None]
    return frames
