"""Baum-Welch training of the models in `hmm`: hmmlearn's loop, with a compiled banded expectation step."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from hmmlearn.base import BaseHMM

from paraph.methods.hmm.recursions_kernel import backward, forward
from paraph.methods.hmm.scoring import gaussian_likelihood
from paraph.types import Floats

Statistics = dict[str, Any]

# Each prior weighs as much as this many frames in a state.
_JUMP_PRIOR = 3.0
_WORD_PRIOR = 0.5


class BandedHmm(BaseHMM):  # type: ignore[misc]
    """A model that only stays or jumps a few states ahead. Subclasses say what the states emit."""

    ring: ClassVar[bool]

    def __init__(self, emissions: Floats, longest_jump: int, pace: float, rounds: int) -> None:
        """Start from `emissions` (states, d), moving on `pace` states a frame, for `rounds` at most."""
        states = len(emissions)
        super().__init__(states, n_iter=rounds, params="t", init_params="", implementation="scaling")
        self.emissions_ = np.asarray(emissions, np.float64)
        self.startprob_ = np.full(states, 1 / states) if self.ring else np.eye(states)[0]

        origin, jump = np.ogrid[:states, : longest_jump + 1]
        self._band = origin, (origin + jump) % states
        self._allowed = (jump if self.ring else origin + jump) < states
        # Poisson chances keep the pace. They are also the prior, so a jump that no reference took stays open.
        chances = self._allowed * pace**jump / np.cumprod(np.maximum(jump, 1))
        self.transmat_ = self._dense(chances / chances.sum(axis=1, keepdims=True))
        self.transmat_prior = 1 + _JUMP_PRIOR * self.transmat_

    @property
    def jumps(self) -> Floats:
        """The band of the transition matrix, (states, longest jump + 1)."""
        band: Floats = self.transmat_[self._band] * self._allowed
        return band

    def fit_sequences(self, sequences: Sequence[Floats]) -> Self:
        """Train on sequences, each (frames, d)."""
        self.fit(np.concatenate(sequences, dtype=np.float64), [len(sequence) for sequence in sequences])
        return self

    def _dense(self, band: Floats) -> Floats:
        matrix = np.zeros((self.n_components, self.n_components))
        np.add.at(matrix, self._band, band)
        return matrix

    def _scaled_likelihood(self, frames: Floats) -> tuple[Floats, float]:
        """Likelihoods (frames, states), and the log of the factor that was taken out of them."""
        raise NotImplementedError

    def _emitted(self, frames: Floats, likelihood: Floats, posteriors: Floats) -> Floats:
        """What the maximisation step needs to know of each state's frames."""
        raise NotImplementedError

    def _do_estep(self, frames: Floats, lengths: Sequence[int]) -> tuple[Statistics, float]:
        likelihood, log_likelihood = self._scaled_likelihood(frames)
        jumps = np.ascontiguousarray(self.jumps.T)
        lattice, taken = np.empty_like(likelihood), np.zeros_like(jumps)
        for length, end in zip(lengths, np.cumsum(lengths), strict=True):
            sequence = slice(end - length, end)
            log_likelihood += forward(likelihood[sequence], jumps, self.ring, lattice[sequence])
            backward(likelihood[sequence], jumps, self.ring, lattice[sequence], taken)
        emitted = self._emitted(frames, likelihood, lattice)
        return {"trans": self._dense(taken.T), "emitted": emitted}, log_likelihood

    def _compute_lower_bound(self, log_likelihood: float) -> float:
        """With the prior, this is what every round raises."""
        used = self.transmat_ > 0
        return log_likelihood + float((self.transmat_prior[used] - 1) @ np.log(self.transmat_[used]))

    def _get_n_fit_scalars_per_param(self) -> None:
        """The priors make up for few frames, so hmmlearn need not warn of them."""


class Chain(BandedHmm):
    """From the first state to the last, over membership vectors. `emissions_` are the words' chances."""

    ring = False

    def _init(self, frames: Floats, lengths: Sequence[int]) -> None:
        super()._init(frames, lengths)
        self._set_emissions(self.emissions_ * len(frames) / self.n_components)

    def _set_emissions(self, counts: Floats) -> None:
        counts = counts + _WORD_PRIOR / self.n_features
        self.emissions_ = counts / counts.sum(axis=1, keepdims=True)

    def _scaled_likelihood(self, frames: Floats) -> tuple[Floats, float]:
        return frames @ self.emissions_.T, 0.0

    def _emitted(self, frames: Floats, likelihood: Floats, posteriors: Floats) -> Floats:
        return self.emissions_ * ((posteriors / likelihood).T @ frames)

    def _do_mstep(self, stats: Statistics) -> None:
        super()._do_mstep(stats)
        self._set_emissions(stats["emitted"])

    def _compute_lower_bound(self, log_likelihood: float) -> float:
        prior = _WORD_PRIOR / self.n_features * np.log(self.emissions_).sum()
        return super()._compute_lower_bound(log_likelihood + prior)


class Ring(BandedHmm):
    """States in a circle, entered anywhere. `emissions_` are the means of unit Gaussians."""

    ring = True

    def _scaled_likelihood(self, frames: Floats) -> tuple[Floats, float]:
        return gaussian_likelihood(frames, self.emissions_)

    def _emitted(self, frames: Floats, likelihood: Floats, posteriors: Floats) -> Floats:
        # The floor in the recursions gives every state some weight.
        return np.asarray(posteriors.T @ frames / posteriors.sum(axis=0)[:, None])

    def _do_mstep(self, stats: Statistics) -> None:
        super()._do_mstep(stats)
        self.emissions_ = stats["emitted"]
