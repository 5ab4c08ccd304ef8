"""Short ways to draw lots."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from paraph.types import Reals

T = TypeVar("T")


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def weighted(rng: Generator, weights: Mapping[T, float]) -> T:
    ends = np.cumsum(list(weights.values()))
    return list(weights)[int(ends.searchsorted(rng.random() * ends[-1]))]


def chance(rng: Generator, probability: float) -> bool:
    return rng.random() < probability


def count(rng: Generator, least: int, most: int) -> int:
    return int(rng.integers(least, most + 1))


def log_uniform(rng: Generator, least: float, most: float) -> float:
    return math.exp(rng.uniform(math.log(least), math.log(most)))


def noise(rng: Generator, shape: tuple[int, ...], grain: float, tall: float = 1) -> Reals:
    """Smooth noise of about unit size, in blobs `grain` pixels wide and `tall` times as high."""
    knots = rng.standard_normal((int(shape[0] / grain / tall) + 2, int(shape[1] / grain) + 2), np.float32)
    return np.asarray(cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
