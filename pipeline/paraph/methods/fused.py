"""The default method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from paraph.ink.signature import Ink
from paraph.methods.base import Method, Specimen
from paraph.types import Arrays, Floats


@dataclass(frozen=True)
class Fused(Method):
    """Stroke directions on a grid, compared with the writer's mean."""

    name: ClassVar[str] = "fused"
    rescans: ClassVar[int] = 2

    def extract(self, vocabulary: Arrays, ink: Ink) -> Arrays:
        image = cv2.resize(ink.pixels, (192, 96), interpolation=cv2.INTER_AREA).astype(np.float32)
        dy, dx = np.gradient(cv2.GaussianBlur(image, (0, 0), 1.0))
        bins = (np.arctan2(dy, dx) % np.pi / np.pi * 8).astype(int) % 8
        planes = (bins[..., None] == np.arange(8)) * np.hypot(dx, dy)[..., None]
        grid = np.sqrt(planes.reshape(4, 24, 8, 24, 8).sum((1, 3))).ravel() + 1e-6
        grid -= grid.mean()
        return {"grid": (grid / max(np.linalg.norm(grid), 1e-9)).astype(np.float16)}

    def train(self, cohort: Arrays, specimens: Sequence[Specimen], seat: int | None) -> Arrays:
        return {"mean": np.mean([self.outline(cohort, view) for views in specimens for view in views], 0)}

    def score(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        return np.array([self.outline(cohort, one) @ model["mean"] for one in features])

    def outline(self, cohort: Arrays, features: Arrays) -> Floats:
        return features["grid"].astype(np.float64)
