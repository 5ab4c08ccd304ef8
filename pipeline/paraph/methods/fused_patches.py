"""Two models of a writer's patches: prototypes match them one by one, and an HMM reads them in order."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from paraph.features import codebook
from paraph.features.portrait import RARITY_STEP
from paraph.features.strokes_kernel import Reals
from paraph.methods.hmm import even_split, ring_log_likelihood
from paraph.types import Arrays, Floats

#: (n, 43), as `portray` gives them.
Patches = NDArray[np.int8]

#: With ten references. Each prototype then averages some twenty patches, which evens out their noise.
_PROTOTYPES = 320
_MOST_PROTOTYPES = 480
#: Squared distances well below this are all as good as none.
_NEAR = 0.1 * codebook.LENGTH**2
#: How far the rarity of a patch excuses its distance, and makes a close match the more telling.
_RARITY = 0.8
#: The share of the worst patches that is ignored: they are often remains of print.
_IGNORED = 0.1

_STATES = 40
_PATCHES_IN_FRAME = 4  # and frames overlap by half
_FRAME_LENGTH = 8.0  # in standard deviations of a state
_LONGEST_JUMP = 2
_ROUNDS = 3


def prototypes_of(views: Sequence[Patches], references: int) -> NDArray[np.int8]:
    """The patches that recur in a writer's signatures, as (k, 42)."""
    count = min(int(_PROTOTYPES * math.sqrt(references / 10)), _MOST_PROTOTYPES)
    return codebook.quantise(codebook.cluster(np.concatenate(views)[:, :-1].astype(np.float32), count))


def likeness(prototypes: Reals, patches: Patches) -> float:
    """How much nearer the patches are to the writer's than to anyone's, as a mean log ratio."""
    return _log_ratio(_nearest(prototypes, patches), patches)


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
    return np.asarray(np.log1p(patches[:, -1] * (RARITY_STEP / _NEAR)))


def _nearest(prototypes: Reals, patches: Patches) -> Reals:
    return np.asarray(codebook.squared_distances(prototypes, patches[:, :-1].astype(np.float32)).min(axis=0))


def _log_ratio(distances: Reals, patches: Patches) -> float:
    ratios = _RARITY * _log_rarity(patches) - np.log1p(distances / _NEAR)
    return float(np.sort(ratios)[int(_IGNORED * len(ratios)) :].mean())


def train_hmm(views: Sequence[Patches]) -> Arrays:
    """A ring, so that a signature may start or end anywhere: a cheque's print can cut it short."""
    from paraph.methods.hmm_training import Ring

    sequences = [_frames(patches) for patches in views]
    ring = Ring(even_split(sequences, _STATES), _LONGEST_JUMP, _STATES / len(sequences[0]), _ROUNDS)
    ring.fit_sequences(sequences)
    return {"jumps": ring.jumps.astype(np.float32), "emissions": ring.emissions_.astype(np.float16)}


def fluency(jumps: Floats, emissions: Floats, patches: Patches) -> float:
    """The log-likelihood of the patches from left to right, for each frame and over its squared length."""
    frames = _frames(patches)
    return ring_log_likelihood(jumps, emissions, frames) / len(frames) / _FRAME_LENGTH**2


def _frames(patches: Patches) -> Floats:
    """Upright strips of equal ink: their height, their mean shape, and how that changes downwards."""
    ordered = patches[np.argsort(patches[:, 0], kind="stable"), 1:-1].astype(np.float32)
    heights = ordered[:, :1] - ordered[:, 0].mean()
    table = np.hstack([ordered, ordered[:, 1:] * (0.7 * heights / (heights.std() + 1e-3))])
    halves = table.reshape(-1, _PATCHES_IN_FRAME // 2, table.shape[1]).sum(axis=1)
    frames: Floats = halves[1:] + halves[:-1]
    frames *= (_FRAME_LENGTH / np.sqrt(np.einsum("ij,ij->i", frames, frames) + 1e-9))[:, None]
    return frames
