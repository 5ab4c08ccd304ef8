"""Radon projections all round, and a hidden Markov model with its states in a ring (Coetzer et al.)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from paraph.errors import ParaphError
from paraph.features.papers.projections import full_turn, half_turn
from paraph.finding.signature import Ink
from paraph.methods.base import FeatureArray, Specimen
from paraph.methods.hmm.scoring import even_split, ring_log_likelihood
from paraph.methods.papers.published import Published
from paraph.methods.parameters import check_number
from paraph.types import Arrays, Floats

_USUAL_MISFIT = 0.18  # of a genuine frame, over sharpness squared: a writer's spread starts from it
_SPREAD_POWER = 0.6  # a few references tell a writer's spread only roughly, so it counts in part
_OUTLINE_HARMONICS = 4


@dataclass(frozen=True)
class RingHmm(Published):
    """The score is minus the log of a signature's misfit, relative to the references' own."""

    name: ClassVar[str] = "ring-hmm"

    #: Projections in a full turn, and values in each.
    angles: int = 64
    offsets: int = 64
    states: int = 64
    longest_jump: int = 2
    #: The length of an observation, in standard deviations of a state. Higher lets shape outweigh pace.
    sharpness: float = 5.0
    #: Of Baum-Welch, at most.
    rounds: int = 10

    def __post_init__(self) -> None:
        check_number("angles", self.angles, 8, 720, whole=True)
        if self.angles % 2:
            raise ParaphError(f"`angles` must be even, not {self.angles}.")
        check_number("offsets", self.offsets, 8, 512, whole=True)
        check_number("states", self.states, 2, self.angles, whole=True)
        check_number("longest_jump", self.longest_jump, 1, min(8, self.states - 1), whole=True)
        check_number("sharpness", self.sharpness, 0.1, 20)
        check_number("rounds", self.rounds, 1, 1000, whole=True)

    def recipe(self) -> dict[str, Any]:
        return {"angles": self.angles, "offsets": self.offsets}

    def learn(self, inks: Sequence[Ink]) -> Arrays:
        """The mean projection: the hump that all signatures share says nothing about the writer."""
        means = [full_turn(self._project(ink)).mean(axis=0) for ink in inks]
        return {"hump": np.mean(means, axis=0)}

    def extract(self, vocabulary: Arrays, ink: Ink) -> Arrays:
        shapes = self._project(ink) - vocabulary["hump"]
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-9
        return {"projections": shapes.astype(np.float16)}

    def feature_arrays(self) -> dict[str, FeatureArray]:
        dims = {"angle": self.angles // 2, "offset": self.offsets}
        meaning = "Radon projections over half a turn, less the mean one, each as a unit vector"
        return {"projections": FeatureArray(dims, "float16", meaning)}

    def vector(self, features: Arrays) -> Floats:
        # The harmonics' magnitudes do not depend on where the turn starts.
        harmonics = np.fft.rfft(self._frames(features), axis=0, norm="forward")[:_OUTLINE_HARMONICS]
        return np.asarray(abs(harmonics), np.float32).ravel()

    def train(self, cohort: Arrays, specimens: Sequence[Specimen], cohort_index: int | None) -> Arrays:
        from paraph.methods.hmm.training import Ring

        sequences = [self._frames(specimen[0]) for specimen in specimens]
        ring = Ring(
            even_split(sequences, self.states), self.longest_jump, self.states / self.angles, self.rounds
        )
        ring.fit_sequences(sequences)
        model = {"jumps": ring.jumps.astype(np.float32), "emissions": ring.emissions_.astype(np.float32)}
        # Fitting hides one reference's worth of misfit, and the usual misfit stands in for it.
        misfit = _USUAL_MISFIT * self.sharpness**2 + sum(_misfit(model, frames) for frames in sequences)
        return model | {"spread": np.array([misfit / len(sequences)])}

    def score(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        misfits = [_misfit(model, self._frames(one)) for one in features]
        scores: Floats = _SPREAD_POWER * np.log(model["spread"]) - np.log(misfits)
        return scores

    def _project(self, ink: Ink) -> Floats:
        return half_turn(ink.pixels, self.angles // 2, self.offsets)

    def _frames(self, features: Arrays) -> Floats:
        return full_turn(features["projections"].astype(np.float64) * self.sharpness)


def _misfit(model: Arrays, frames: Floats) -> float:
    """Minus the log likelihood for each frame, kept above 0."""
    return 1e-6 - ring_log_likelihood(model["jumps"], model["emissions"], frames) / len(frames)
