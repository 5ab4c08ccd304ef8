"""Scoring with banded hidden Markov models. `hmm_training` fits them; nothing here needs hmmlearn.

A model is two arrays with a row for each state. `jumps` (states, longest jump + 1) holds the chances of
staying, moving on one state, two states and so on. `emissions` (states, d) says what each state shows.
A chain starts in its first state and ends in its last. A ring starts and ends anywhere, and wraps around.
"""

from collections.abc import Sequence

import numpy as np

from paraph.methods.hmm.recursions_kernel import forward
from paraph.types import Floats


def chain_log_likelihood(jumps: Floats, emissions: Floats, memberships: Floats) -> float:
    """Of `memberships` (frames, words), under a chain whose `emissions` are the chances of each word."""
    return _log_likelihood(memberships @ emissions.T, jumps, ring=False)


def ring_log_likelihood(jumps: Floats, emissions: Floats, frames: Floats) -> float:
    """Of `frames` (frames, d), under a ring whose `emissions` are the means of unit Gaussians."""
    likelihood, log_scale = gaussian_likelihood(frames, emissions)
    return _log_likelihood(likelihood, jumps, ring=True) + log_scale


def gaussian_likelihood(frames: Floats, means: Floats) -> tuple[Floats, float]:
    """Each frame's likelihood in each state (frames, states) over its best, and the log of all those bests.

    The Gaussians' constant factor is left out.
    """
    frames, means = np.asarray(frames, np.float64), np.asarray(means, np.float64)
    closeness = frames @ means.T - np.square(means).sum(axis=1) / 2
    best = closeness.max(axis=1, keepdims=True)
    return np.exp(closeness - best), float(best.sum() - np.square(frames).sum() / 2)


def even_split(sequences: Sequence[Floats], states: int) -> Floats:
    """Each state's mean frame, (states, d), when every sequence is shared out evenly among the states."""
    # Repeating each frame `states` times makes the shares whole, however short the sequence.
    shares = [np.repeat(np.arange(len(frames)), states).reshape(states, -1) for frames in sequences]
    means = [frames[share].mean(axis=1) for frames, share in zip(sequences, shares, strict=True)]
    emissions: Floats = np.mean(means, axis=0, dtype=np.float64)
    return emissions


def _log_likelihood(likelihood: Floats, jumps: Floats, ring: bool) -> float:
    by_jump = np.ascontiguousarray(jumps.T, np.float64)
    return forward(np.asarray(likelihood, np.float64), by_jump, ring, np.empty(likelihood.shape))
