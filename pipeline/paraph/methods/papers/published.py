"""What the four published methods share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from paraph.methods import svm
from paraph.methods.base import Method, Specimen
from paraph.methods.parameters import check_number
from paraph.types import Arrays, Floats

_OUTLINE_LENGTH = 256
_COHORT_REFERENCES = 10  # of each writer


@dataclass(frozen=True)
class Published(Method):
    """A method that trains on the references as they were written, and outlines by a plain summary."""

    rescans: ClassVar[int] = 1  # only so that calibration knows what a cheque scanner does

    @abstractmethod
    def vector(self, features: Arrays) -> Floats:
        """The features summed up in a fixed number of values, with related values next to each other."""

    def gather(self, writers: Sequence[Sequence[Specimen]]) -> Arrays:
        vectors = [self.vector(specimens[0][0]) for specimens in writers]
        return {"centre": np.array(vectors, np.float32).mean(axis=0)}

    def outline(self, cohort: Arrays, features: Arrays) -> Floats:
        centred = self.vector(features) - cohort["centre"]
        starts = np.linspace(0, len(centred), min(len(centred), _OUTLINE_LENGTH), endpoint=False, dtype=int)
        # The offset gives the centre itself a direction.
        outline: Floats = np.add.reduceat(centred, starts) + np.float32(1e-9)
        return outline / np.linalg.norm(outline)


@dataclass(frozen=True)
class OneAgainstAll(Published):
    """One RBF support vector machine for each writer, against the other writers of the cohort."""

    #: The kernel's gamma, times the mean squared distance between two of the cohort's vectors.
    gamma: float = 1.0
    #: The price of a reference on the wrong side of the margin.
    cost: float = 10.0

    def __post_init__(self) -> None:
        check_number("gamma", self.gamma, 1e-3, 100)
        check_number("cost", self.cost, 1e-3, 1e4)

    def gather(self, writers: Sequence[Sequence[Specimen]]) -> Arrays:
        by_writer = [self._written(specimens[:_COHORT_REFERENCES]) for specimens in writers]
        vectors = np.concatenate(by_writer)
        spread = 2 * vectors.var(axis=0, dtype=np.float64).sum()
        return super().gather(writers) | {
            "vectors": vectors,
            "writers": np.repeat(np.arange(len(writers)), [len(own) for own in by_writer]),
            "gamma": np.array([self.gamma / (spread or 1.0)]),
        }

    def train(self, cohort: Arrays, specimens: Sequence[Specimen], cohort_index: int | None) -> Arrays:
        others = cohort["writers"] != cohort_index
        return svm.train(
            self._written(specimens), cohort["vectors"], others, cohort["gamma"].item(), self.cost
        )

    def score(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        vectors = np.array([self.vector(one) for one in features])
        return svm.decide(model, cohort["vectors"], vectors, cohort["gamma"].item())

    def _written(self, specimens: Sequence[Specimen]) -> Floats:
        return np.array([self.vector(specimen[0]) for specimen in specimens])
