"""Grid Gabor features and support vector machines (Sigari, Pourshahabi and Pourreza)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from paraph.features.papers.gabor import gabor_grid
from paraph.finding.signature import Ink
from paraph.methods.base import FeatureArray
from paraph.methods.papers.published import OneAgainstAll
from paraph.methods.parameters import check_number, whole_numbers
from paraph.types import Arrays, Floats


@dataclass(frozen=True)
class GaborSvm(OneAgainstAll):
    """The score is the decision value of the claimed writer's machine."""

    name: ClassVar[str] = "gabor-svm"

    #: The side of the square that a signature is scaled to, and the filters' wavelengths in its pixels.
    size: int = 64
    wavelengths: tuple[int, ...] = (4, 8, 16)
    orientations: int = 8
    #: Points along each side of the grid.
    grid: int = 6
    gamma: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("size", self.size, 16, 256, whole=True)
        check_number("orientations", self.orientations, 1, 32, whole=True)
        check_number("grid", self.grid, 1, 16, whole=True)
        object.__setattr__(self, "wavelengths", whole_numbers("wavelengths", self.wavelengths, 2, self.size))

    def recipe(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("size", "wavelengths", "orientations", "grid")}

    def extract(self, vocabulary: Arrays, ink: Ink) -> Arrays:
        return {"gabor": gabor_grid(ink.pixels, **self.recipe()).astype(np.float16)}

    def feature_arrays(self) -> dict[str, FeatureArray]:
        dims = {"coefficient": self.grid**2 * self.orientations * len(self.wavelengths)}
        meaning = "Gabor magnitudes by row, column, orientation and wavelength, as a unit vector"
        return {"gabor": FeatureArray(dims, "float16", meaning)}

    def vector(self, features: Arrays) -> Floats:
        return features["gabor"]
