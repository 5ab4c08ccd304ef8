"""Text to pen strokes, and pen strokes to pixels."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from paraph.synthetic.glyphs import GLYPHS
from paraph.types import Floats, Pixels

MARGIN = 12  # pixels of paper around the writing
_STEPS = 8  # samples of the curve from one point to the next
_PRESSURE_RUN = 12  # samples drawn at one pressure
_SUBPIXEL_BITS = 4

# Weights of four successive points: a Catmull-Rom curve passes through them, a B-spline cuts the corners.
_POWERS = np.linspace(0, 1, _STEPS, endpoint=False)[:, None] ** np.arange(4)
_CAREFUL = _POWERS @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
_HASTY = _POWERS @ np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6


@dataclass(frozen=True, slots=True)
class Hand:
    """The habits that shape letters. Lengths are in heights of a small letter."""

    width: float
    spacing: float
    reach: float  # of ascenders and descenders; 1 is as taught
    capitals: float  # their size; 1 is as taught
    joins: float  # the chance that a letter joins the one before
    decay: float  # how fast letters flatten along a word
    quirks: float  # how far each letter departs from the taught form

    @classmethod
    def random(cls, rng: Generator) -> "Hand":
        width, spacing, reach, capitals, joins, decay, quirks = rng.uniform(
            (0.7, 0.05, 0.7, 0.95, 0.8, -0.03, 0.08), (1.35, 0.45, 1.6, 1.8, 1.2, 0.35, 0.2)
        )
        return cls(width, spacing, reach, capitals, joins, max(decay, 0), quirks)


@dataclass(frozen=True, slots=True)
class Pen:
    """How strokes reach the paper."""

    width: float  # pixels
    darkness: float  # 1 is black
    haste: float  # 0 follows every point, 1 cuts the corners
    tremor: float = 0.0  # pixels
    lightness: float = 0.3  # how much of the pressure comes and goes


def compose(text: str, hand: Hand, rng: Generator) -> list[Floats]:
    """The strokes of `text`, each (points, 2), in heights of a small letter with y up."""
    strokes: list[Floats] = []
    marks: list[Floats] = []
    x = 0.0
    for word in text.split():
        for position, character in enumerate(word):
            shapes = (_shape(stroke, character, position, hand, rng) for stroke in GLYPHS[character])
            body, *others = (np.add(shape, (x, 0)) for shape in shapes)
            follows_letter = position > 0 and character.islower() and strokes[-1][-1, 0] > x - 1
            if follows_letter and strokes[-1][-1, 1] < 2 and rng.random() < hand.joins:
                strokes[-1] = np.concatenate([strokes[-1], body])
            else:
                strokes.append(body)
            marks += others
            x = body[:, 0].max() + hand.spacing
        x += rng.uniform(0.4, 1.2)
    return marks + strokes


def _shape(stroke: Floats, character: str, position: int, hand: Hand, rng: Generator) -> Floats:
    """One stroke of a glyph as this hand forms it, `position` letters into a word."""
    points = stroke + rng.normal(0, hand.quirks if len(stroke) > 2 else 0.02, stroke.shape)
    if character.isupper():
        return points * hand.capitals * (hand.width * rng.uniform(0.8, 1.2), 1)
    if character.islower():
        middle = points[:, 1].clip(0, 1)
        points[:, 1] = middle / (1 + hand.decay * position) + (points[:, 1] - middle) * hand.reach
    return points * (hand.width, 1)


def wander(rng: Generator, length: int, period: float) -> Floats:
    """(length, 2) noise of about unit size that changes course every `period` samples."""
    knots = rng.normal(size=(2, int(length / period) + 2))
    at = np.arange(length) / period
    return np.column_stack([np.interp(at, np.arange(len(row)), row) for row in knots])


def render(strokes: list[Floats], pen: Pen, rng: Generator) -> Pixels:
    """Strokes given in pixels with y up, as a grey crop on white paper."""
    curves = [smooth(stroke, pen.haste) for stroke in strokes]
    path = np.concatenate(curves) * (1, -1)
    path += pen.tremor * wander(rng, len(path), 2.5)
    path += MARGIN - path.min(axis=0)
    width, height = path.max(axis=0).astype(int) + MARGIN
    fixed = np.rint(path * 2**_SUBPIXEL_BITS).astype(np.int32)
    pressures = 255 * (1 - pen.lightness * np.abs(wander(rng, len(path), 20)[:, 0]).clip(0, 2) / 2)

    trace = np.zeros((height, width), np.uint8)
    start = 0
    for curve in curves:
        end = start + len(curve)
        for first in range(start, end - 1, _PRESSURE_RUN):
            run = fixed[first : min(first + _PRESSURE_RUN + 1, end)]
            cv2.polylines(trace, [run], False, int(pressures[first]), 1, cv2.LINE_AA, _SUBPIXEL_BITS)
        start = end
    # A hairline blurred and then steepened is a stroke whose width follows the pressure.
    spread = cv2.GaussianBlur(trace, (7, 7), pen.width / 2.6)
    cover = (np.arange(256) / 255 * pen.width * 1.45 - 0.2).clip(0, 1)
    return np.asarray(cv2.LUT(spread, np.rint(255 - 255 * pen.darkness * cover).astype(np.uint8)))


def smooth(points: Floats, haste: float) -> Floats:
    """The path of a pen that aims at (n, 2) `points` in turn."""
    weights = _CAREFUL + haste * (_HASTY - _CAREFUL)
    padded = np.concatenate([points[:1], points, points[-1:]])
    windows = padded[np.arange(len(points) - 1)[:, None] + np.arange(4)]
    return np.concatenate([(weights @ windows).reshape(-1, 2), (weights[:1] @ padded[[-3, -2, -1, -1]])])
