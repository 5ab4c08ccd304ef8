"""Local Radon transform and support vector machines (Kiani, Pourreza and Pourreza)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from skimage.filters import threshold_otsu

from paraph.features import radon
from paraph.finding.signature import Ink
from paraph.methods import svm
from paraph.methods.base import FeatureArray, Specimen
from paraph.methods.papers.published import OneAgainstAll
from paraph.methods.parameters import as_list, check_number, whole_numbers
from paraph.types import Arrays, Floats


@dataclass(frozen=True)
class RadonSvm(OneAgainstAll):
    """A signature scores above 0 when the claimed writer's machine, and no rival's, is positive."""

    name: ClassVar[str] = "radon-svm"
    rescans: ClassVar[int] = 0
    fixed_threshold: ClassVar[float | None] = 0.0

    #: A window's side, and the distance between two windows, in pixels.
    window: int = 31
    step: int = 3
    #: The share of the window's side that a line must fill.
    validity: float = 0.7
    #: A line is as wide as its projection stays above this share of the peak.
    level: float = 0.95
    #: The line widths, 1 to 6, that are counted together.
    width_groups: Sequence[Sequence[int]] = ((1,), (2,), (3,), (4,), (5,), (6,))
    #: How many degrees are counted together.
    degree_resolution: int = 10
    gamma: float = 2.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("window", self.window, 5, radon.LARGEST_WINDOW, whole=True)
        check_number("step", self.step, 1, self.window, whole=True)
        check_number("validity", self.validity, 0.05, 0.99)
        check_number("level", self.level, 0.05, 1)
        check_number("degree_resolution", self.degree_resolution, 1, radon.ANGLES, whole=True)
        groups = as_list("width_groups", self.width_groups)
        widths = tuple(whole_numbers("width_groups", group, 1, radon.WIDTHS) for group in groups)
        whole_numbers("width_groups", sum(widths, ()), 1, radon.WIDTHS)
        object.__setattr__(self, "width_groups", widths)

    def recipe(self) -> dict[str, Any]:
        return {"window": self.window, "step": self.step, "validity": self.validity, "level": self.level}

    def extract(self, vocabulary: Arrays, ink: Ink) -> Arrays:
        # A tight crop may be all ink, and a threshold needs some paper.
        inked = ink.pixels > threshold_otsu(np.pad(ink.pixels, 1))
        return {"lines": radon.line_histogram(inked, **self.recipe())}

    def feature_arrays(self) -> dict[str, FeatureArray]:
        dims = {"width": radon.WIDTHS, "angle": radon.ANGLES}
        return {"lines": FeatureArray(dims, "int32", "How many windows hold a line of each width and angle")}

    def vector(self, features: Arrays) -> Floats:
        return radon.summarise(features["lines"], self.width_groups, self.degree_resolution)

    def gather(self, writers: Sequence[Sequence[Specimen]]) -> Arrays:
        """The cohort, with every one of its writers' machines as a rival."""
        cohort = super().gather(writers)
        gram = svm.rbf(cohort["vectors"], cohort["vectors"], cohort["gamma"].item())
        weights = np.zeros((len(writers), len(gram)), np.float32)
        biases = np.zeros(len(writers), np.float32)
        for cohort_index in range(len(writers)):
            own = cohort["writers"] == cohort_index
            order = np.argsort(~own, kind="stable")
            weights[cohort_index, order], biases[cohort_index] = svm.fit_weights(
                gram[np.ix_(order, order)], own.sum(), self.cost
            )
        return cohort | {"rival_weights": weights, "rival_biases": biases}

    def train(self, cohort: Arrays, specimens: Sequence[Specimen], cohort_index: int | None) -> Arrays:
        rivals = np.arange(len(cohort["rival_biases"])) != cohort_index
        if cohort_index is None:
            # The frozen rivals never saw this writer. One that claims a reference would veto good signatures.
            rivals &= np.all([self._rival_decisions(cohort, one[0]) <= 0 for one in specimens], axis=0)
        return super().train(cohort, specimens, cohort_index) | {"rivals": rivals}

    def score(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        """The lesser of the writer's own decision value and the strongest rival's, negated."""
        strongest = [
            self._rival_decisions(cohort, one)[model["rivals"]].max(initial=-np.inf) for one in features
        ]
        scores: Floats = np.minimum(super().score(cohort, model, features), np.negative(strongest))
        # Without a single line there is nothing to compare, even if the references have none either.
        return np.where([one["lines"].any() for one in features], scores, np.minimum(scores, -1))

    def _rival_decisions(self, cohort: Arrays, features: Arrays) -> Floats:
        similarity = svm.rbf(self.vector(features)[None], cohort["vectors"], cohort["gamma"].item())[0]
        decisions: Floats = cohort["rival_weights"] @ similarity + cohort["rival_biases"]
        return decisions
