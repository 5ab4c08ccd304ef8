"""An HMM that reads a signature's patches from left to right."""

from collections.abc import Sequence

import numpy as np

from paraph.methods.fused.prototypes import Patches
from paraph.methods.hmm.scoring import even_split, ring_log_likelihood
from paraph.types import Arrays, Floats

_STATES = 40
_COMPONENTS = 24  # of a patch's shape
_FRAME_LENGTH = 8.0  # in standard deviations of a state
_LONGEST_JUMP = 2
_ROUNDS = 3


def train(views: Sequence[Patches]) -> Arrays:
    """A ring, so that a signature may start or end anywhere: a cheque's print can cut it short."""
    from paraph.methods.hmm.training import Ring

    sequences = list(_frames(np.array(views)))
    ring = Ring(even_split(sequences, _STATES), _LONGEST_JUMP, _STATES / len(sequences[0]), _ROUNDS)
    ring.fit_sequences(sequences)
    return {"jumps": ring.jumps.astype(np.float32), "emissions": ring.emissions_.astype(np.float16)}


def log_likelihood(model: Arrays, signatures: Patches) -> Floats:
    """The log-likelihood of each one's patches from left to right, by frame and over its squared length."""
    jumps, emissions = model["jumps"].astype(np.float64), model["emissions"].astype(np.float64)
    sequences = _frames(signatures)
    likelihoods = np.array([ring_log_likelihood(jumps, emissions, frames) for frames in sequences])
    return np.asarray(likelihoods / sequences.shape[1] / _FRAME_LENGTH**2)


def _frames(signatures: Patches) -> Floats:
    """(signatures, frames, d): upright strips of equal ink, as height, shape and its change downwards."""
    rightwards = signatures[..., 0].argsort(kind="stable")
    ordered = signatures[np.arange(len(signatures))[:, None], rightwards, 1 : 2 + _COMPONENTS].astype(
        np.float32
    )
    heights = ordered[..., 0] - ordered[..., 0].mean(axis=1, keepdims=True)
    heights *= 0.7 / (heights.std(axis=1, keepdims=True) + 1e-3)
    table = np.concatenate([ordered, ordered[..., 1:] * heights[..., None]], axis=2)
    halves = table[:, ::2] + table[:, 1::2]  # a frame has four patches, and shares two with the next
    frames: Floats = halves[:, 1:] + halves[:, :-1]
    frames *= (_FRAME_LENGTH / np.sqrt(np.einsum("ijk,ijk->ij", frames, frames) + 1e-9))[..., None]
    return frames
