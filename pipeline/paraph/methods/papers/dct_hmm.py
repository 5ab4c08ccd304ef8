"""Cosine transform, vector quantisation and two hidden Markov models a writer (Vaseghi and Hashemi)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from paraph.features.papers import dct
from paraph.finding.signature import Ink
from paraph.methods.base import FeatureArray, Specimen
from paraph.methods.hmm.scoring import chain_log_likelihood, even_split
from paraph.methods.papers.published import Published
from paraph.methods.parameters import check_number, whole_numbers
from paraph.types import Arrays, Floats

_DIRECTIONS = ("leftward", "downward")
_CODEBOOK_FRAMES = 100_000
_OUTLINE_PARTS = 6


@dataclass(frozen=True)
class DctHmm(Published):
    """The score is minus the log of a signature's misfit with the writer's two models."""

    name: ClassVar[str] = "dct-hmm"

    #: In stroke widths.
    frame_width: float = 2.0
    #: A frame keeps `order` x `order` coefficients.
    order: int = 3
    words: int = 10
    #: Near 1 a frame belongs to its nearest word alone; higher values share it out.
    fuzziness: float = 1.25
    states_per_frame: float = 0.7
    #: The longest forward jumps to try. Each writer keeps the one that fits their references best.
    jumps: tuple[int, ...] = (2, 3, 4)
    #: Of Baum-Welch, at most.
    rounds: int = 15

    def __post_init__(self) -> None:
        check_number("frame_width", self.frame_width, 0.5, 20)
        check_number("order", self.order, 1, 8, whole=True)
        check_number("words", self.words, 2, 256, whole=True)
        check_number("fuzziness", self.fuzziness, 1.01, 5)
        check_number("states_per_frame", self.states_per_frame, 0.01, 1)
        check_number("rounds", self.rounds, 1, 1000, whole=True)
        object.__setattr__(self, "jumps", whole_numbers("jumps", self.jumps, 1, 8))

    def recipe(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("frame_width", "order", "words", "fuzziness")}

    def learn(self, inks: Sequence[Ink]) -> Arrays:
        """A codebook (words, order * order) for each direction."""
        from sklearn.cluster import KMeans

        scans = [dct.scan(ink.pixels, self.frame_width, self.order) for ink in inks]
        codebooks = {}
        for direction, sequences in zip(_DIRECTIONS, zip(*scans, strict=True), strict=True):
            frames = np.concatenate(sequences)
            sample = frames[:: math.ceil(len(frames) / _CODEBOOK_FRAMES)]
            # Too few frames are repeated, and so are their words.
            sample = np.resize(sample, (max(len(sample), self.words), sample.shape[1]))
            codebooks[direction] = KMeans(self.words, n_init=3, random_state=0).fit(sample).cluster_centers_
        return codebooks

    def extract(self, vocabulary: Arrays, ink: Ink) -> Arrays:
        scans = zip(_DIRECTIONS, dct.scan(ink.pixels, self.frame_width, self.order), strict=True)
        return {
            direction: dct.memberships(frames, vocabulary[direction], self.fuzziness).astype(np.float16)
            for direction, frames in scans
        }

    def feature_arrays(self) -> dict[str, FeatureArray]:
        dims = {"frame": dct.MOST_FRAMES, "word": self.words}
        meaning = "Each frame's membership of each word of the codebook, going {}"
        return {
            name: FeatureArray(dims, "float16", meaning.format(name), ragged=True) for name in _DIRECTIONS
        }

    def vector(self, features: Arrays) -> Floats:
        parts = [even_split([features[direction]], _OUTLINE_PARTS) for direction in _DIRECTIONS]
        return np.sqrt(parts, dtype=np.float32).ravel()

    def train(self, cohort: Arrays, specimens: Sequence[Specimen], cohort_index: int | None) -> Arrays:
        references = [specimen[0] for specimen in specimens]
        models = [self._train(references, longest) for longest in self.jumps]
        return min(models, key=lambda model: sum(_misfit(model, one) for one in references))

    def score(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        # The log tames the long tail of signatures that are much too short or long for the model.
        return -np.log([_misfit(model, one) for one in features])

    def _train(self, references: Sequence[Arrays], longest: int) -> Arrays:
        from paraph.methods.hmm.training import Chain

        model = {}
        for direction in _DIRECTIONS:
            sequences = [reference[direction] for reference in references]
            states = math.ceil(self.states_per_frame * np.mean([len(frames) for frames in sequences]))
            # A reference too short to reach the last state is slowed down until it can.
            needed = math.ceil((states - 1) / longest) + 1
            sequences = [np.repeat(frames, math.ceil(needed / len(frames)), axis=0) for frames in sequences]
            chain = Chain(even_split(sequences, states), longest, self.states_per_frame, self.rounds)
            chain.fit_sequences(sequences)
            jumps = np.pad(chain.jumps, ((0, 0), (0, max(self.jumps) - longest)))
            model[f"{direction}_jumps"] = jumps.astype(np.float32)
            model[f"{direction}_emissions"] = chain.emissions_.astype(np.float32)
        return model


def _misfit(model: Arrays, features: Arrays) -> float:
    """How far both directions' log likelihood falls short of a perfect fit's, for each frame."""
    shortfall, frames = 0.0, 0
    for direction in _DIRECTIONS:
        seen = features[direction].astype(np.float32)
        # A frame between two words is unlikely under any model. At best it gets its largest membership.
        shortfall += float(np.log(seen.max(axis=1)).sum())
        shortfall -= chain_log_likelihood(model[f"{direction}_jumps"], model[f"{direction}_emissions"], seen)
        frames += len(seen)
    return max(shortfall / frames, 1e-6)
