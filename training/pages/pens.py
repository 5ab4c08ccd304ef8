"""Pens, which turn a trace into ink.

A trace is (points, 3): x, y with y down, and the pressure, which is about 1. Its points lie so close together
that their order does not matter.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from paraph.compiled import kernel
from paraph.types import Floats, Pixels, Reals
from training.pages.chance import chance, log_uniform, noise


@dataclass(frozen=True, slots=True)
class Pen:
    width: float  # pixels
    darkness: float  # 1 is black
    flex: float  # how far the width follows the pressure, as a nib's does
    fading: float  # how far the darkness follows it, as a ballpoint's does
    dryness: float  # how much of the paper's grain stays bare

    @classmethod
    def random(cls, rng: Generator, *, is_dark: bool = False) -> Self:
        return cls(
            width=log_uniform(rng, 1.9 if is_dark else 1.4, 5.3)
            if chance(rng, 0.8)
            else rng.uniform(4.5, 7.5),
            darkness=rng.uniform(0.72, 1) if is_dark or chance(rng, 0.7) else rng.uniform(0.38, 0.7),
            flex=rng.uniform(0.1, 1),
            fading=rng.uniform(0, 0.7) * chance(rng, 0.7),
            dryness=rng.uniform(0, 0.35) * chance(rng, 0.35),
        )

    def draw(self, trace: Floats, rng: Generator) -> tuple[Pixels, int, int]:
        """The ink of a trace given in pixels, and where its left and top lie."""
        pressure = trace[:, 2].clip(0.3, 1.7)
        margin = int(self.width) + 3
        left, top = (int(np.floor(trace[:, axis].min())) - margin for axis in (0, 1))
        x, y = trace[:, 0] - left, trace[:, 1] - top
        ink = np.zeros((int(y.max()) + margin + 1, int(x.max()) + margin + 1), np.float32)
        shades = 255 * self.darkness * np.minimum(1, 1.1 * pressure**self.fading)
        _dab(ink, np.column_stack([x, y, self.width / 2 * pressure**self.flex, shades]).astype(np.float32))
        if self.dryness:
            ink *= (1 - self.dryness * (0.5 + noise(rng, ink.shape, rng.uniform(1.5, 5)))).clip(0, 1)
        return ink.astype(np.uint8), left, top


@kernel
def _dab(ink: Reals, dots: Reals) -> None:
    """Lay soft-edged discs on `ink`. `dots` is (n, 4): x, y, radius and shade."""
    for x, y, radius, shade in dots:
        for row in range(int(y - radius), int(y + radius) + 2):
            for column in range(int(x - radius), int(x + radius) + 2):
                cover = min(1.0, radius + 0.5 - np.sqrt((row - y) ** 2 + (column - x) ** 2))
                ink[row, column] = max(ink[row, column], shade * cover)
