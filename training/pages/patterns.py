"""Security patterns and other backgrounds, as darkness that fills a page."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from paraph.types import Floats, Pixels, Reals
from training.pages import printing
from training.pages.chance import chance, count, log_uniform, noise, pick

_TILE = 420, 840


def pattern(rng: Generator, shape: tuple[int, ...]) -> Pixels:
    tile = _tile(int(rng.integers(600)))
    below, beside = (max(0, wanted - held) for wanted, held in zip(shape, _TILE, strict=True))
    whole = cv2.copyMakeBorder(tile, 0, below, 0, beside, cv2.BORDER_REFLECT)
    y, x = (int(rng.integers(held - wanted + 1)) for wanted, held in zip(shape, whole.shape, strict=True))
    return np.asarray(whole[y : y + shape[0], x : x + shape[1]], np.uint8)


@lru_cache(maxsize=600)
def _tile(number: int) -> Pixels:
    rng = np.random.default_rng(number)
    tile = pick(rng, (_waves, _waves, _hatching, _halftone, _marbling, _repeated, _repeated))(rng)
    if chance(rng, 0.4):
        tile = tile * (0.7 + 0.35 * noise(rng, _TILE, rng.uniform(60, 300)))
    return np.asarray(255 * tile.clip(0, 1), np.uint8)


def _lines(phase: Floats, pitch: float, width: float) -> Reals:
    return np.asarray((width / 2 + 0.5 - abs(phase % pitch - pitch / 2)).clip(0, 1))


def _waves(rng: Generator) -> Reals:
    """Guilloche: one or two families of wavy lines."""
    y, x = np.indices(_TILE, np.float32)
    pitch, width = log_uniform(rng, 4, 24), rng.uniform(0.8, 2)
    swing = rng.uniform(2, 30) * np.sin(x / log_uniform(rng, 10, 90) + y * rng.normal(0, 0.01))
    return np.maximum(_lines(y + swing, pitch, width), _lines(y - swing, pitch, width) * chance(rng, 0.5))


def _hatching(rng: Generator) -> Reals:
    y, x = np.indices(_TILE, np.float32)
    angle, pitch = pick(rng, (0, np.pi / 2, np.pi / 4, rng.uniform(0, 3))), log_uniform(rng, 3, 16)
    one, other = (_lines(x * np.sin(a) + y * np.cos(a), pitch, 1.2) for a in (angle, angle + np.pi / 2))
    return np.maximum(one, other * chance(rng, 0.4))


def _halftone(rng: Generator) -> Reals:
    y, x = np.indices(_TILE, np.float32) * rng.uniform(0.4, 1.3)
    return np.asarray(2 * (np.sin(x + y) * np.sin(x - y) + 0.3 * noise(rng, _TILE, 120) - 0.2))


def _marbling(rng: Generator) -> Reals:
    """Clouds, or the blurred shapes of a printed photograph."""
    clouds = sum(noise(rng, _TILE, grain) * rng.random() for grain in (3, 9, 30, 100))
    return np.asarray(0.4 + clouds * rng.uniform(0.15, 0.6), np.float32)


def _repeated(rng: Generator) -> Reals:
    """The bank's name or logo, over and over."""
    ink, height = (printing.text(rng, 12)[0], (5, 24)) if chance(rng, 0.7) else (printing.logo(rng), (20, 90))
    tall = log_uniform(rng, *height)
    unit = np.pad(printing.resized(ink, ink.shape[1] * tall / len(ink), tall), count(rng, 1, 5))
    matrix = cv2.getRotationMatrix2D((0, 0), pick(rng, (0, 0, 20, 45)), 1)
    return np.asarray(cv2.warpAffine(unit, matrix, _TILE[::-1], borderMode=cv2.BORDER_WRAP) / 255, np.float32)
