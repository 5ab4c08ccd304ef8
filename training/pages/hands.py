"""Handwriting as traces, in heights of a small letter, standing on y = 0."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

import cv2
import numpy as np
from numpy.random import Generator
from skimage.morphology import skeletonize

from paraph.synthetic import handwriting
from paraph.synthetic.glyphs import GLYPHS
from paraph.types import Floats
from training.pages import fonts, words
from training.pages.chance import chance, count, pick, weighted

Content = Literal["name", "initial", "word", "capitals", "number"]

SCRIPTS = {
    "latin": 62,
    "devanagari": 17,
    "arabic": 8,
    "chinese-simplified": 7,
    "bengali": 6,
    "cyrillic": 3,
    "thai": 2,
}
#: How many different texts of each content a font is traced for.
_TEXTS = {"name": 32, "initial": 10, "word": 16, "capitals": 6, "number": 8}
_FONT_SIZE = 96
_SPACING = 0.025  # of a trace's points


@dataclass(frozen=True, slots=True)
class Hand:
    """One person's writing: the centre lines of a font, or else the stroke alphabet with their habits."""

    script: str
    face: Path | None
    habits: handwriting.Hand
    slant: float
    stretch: float
    unsteadiness: float

    @classmethod
    def random(cls, rng: Generator, script: str = "latin", cursive: float = 0.45) -> Self:
        latin = script == "latin"
        use = "cursive" if latin and chance(rng, cursive / 0.7) else "hand"
        return cls(
            script,
            None if latin and chance(rng, 0.3) else pick(rng, fonts.faces(use, script)),
            handwriting.Hand.random(rng),
            slant=rng.normal(0.15, 0.25) if latin else rng.normal(0.05, 0.15),
            stretch=rng.uniform(0.75, 1.45 if latin else 1.65),
            unsteadiness=rng.uniform(0.02, 0.13) * chance(rng, 0.88) if latin else rng.uniform(0.03, 0.18),
        )

    def word(self, rng: Generator, content: Content) -> Floats:
        """A word that starts at x = 0."""
        if self.face is None:
            text = "".join(letter for letter in _text(rng, content, "latin") if letter in GLYPHS) or "S"
            strokes = handwriting.compose(text, self.habits, rng)
            trace = np.concatenate([curve(stroke * (1, -1), rng, rng.random()) for stroke in strokes])
        else:
            content = content if self.script == "latin" else "name"
            texts = _TEXTS[content] * (1 if self.script == "latin" else 4)
            trace = _traced(self.face, self.script, content, int(rng.integers(texts))).astype(float)
        trace = warped(trace, self.unsteadiness, rng)
        trace[:, 0] = self.stretch * trace[:, 0] - self.slant * trace[:, 1]
        trace[:, 0] -= trace[:, 0].min()
        return trace

    def line(self, rng: Generator, length: float, content: Content) -> Floats:
        """Words side by side, up to about `length`."""
        parts: list[Floats] = []
        x = 0.0
        while not parts or x < length - 3:
            kind: Content = "number" if chance(rng, 0.08) else content
            parts.append(np.add(self.word(rng, kind), (x, rng.normal(0, 0.1), 0)))
            x = parts[-1][:, 0].max() + rng.uniform(0.4, 1.8)
        return np.concatenate(parts[:-1] if len(parts) > 1 and x > length + 2 else parts)


def _text(rng: Generator, content: Content, script: str) -> str:
    if content == "number":
        return words.number(rng)
    longest = 2 if script.startswith("chinese") else 4
    word = (
        words.word(rng, script, longest) if content != "word" or chance(rng, 0.4) else words.amount_word(rng)
    )
    if content == "initial":
        return word[0].upper() + pick(rng, (".", ""))
    if content == "capitals":
        return word.upper()
    return word.capitalize() if content == "name" or chance(rng, 0.4) else word


@lru_cache(maxsize=20_000)
def _traced(face: Path, script: str, content: Content, number: int) -> Floats:
    """The centre line of a word in a font. Its thick and thin strokes become pressure."""
    rng = np.random.default_rng([number, *face.name.encode(), *content.encode()])
    ink, baseline = fonts.typeset(_text(rng, content, script), face, _FONT_SIZE)
    inked = ink > 60
    y, x = np.nonzero(skeletonize(inked))
    if len(x) < 8:  # the font lacks these letters
        return _traced(face, script, content, number + 1000)
    radius = cv2.distanceTransform(inked.view(np.uint8), cv2.DIST_L2, 3)[y, x]
    unit = max(_small_letter(face), 0.25 * _FONT_SIZE) if script == "latin" else 0.42 * _FONT_SIZE
    return np.column_stack([x / unit, (y - baseline) / unit, radius / np.median(radius)]).astype(np.float32)


@lru_cache(maxsize=256)
def _small_letter(face: Path) -> int:
    return fonts.typeset("nue", face, _FONT_SIZE)[1]


def curve(points: Floats, rng: Generator, haste: float = 0) -> Floats:
    """The trace of one movement through (n, 2) `points`. The pen lands and lifts lightly."""
    path = handwriting.smooth(points, haste)
    if len(points) < 40:  # few points make long chords
        path = handwriting.smooth(path[::2], 0)
    return along(path, rng)


def along(path: Floats, rng: Generator) -> Floats:
    """The trace of a finely sampled (n, 2) path."""
    travelled = np.r_[0, np.hypot(*np.diff(path, axis=0).T).cumsum()]
    at = np.arange(0, travelled[-1] + _SPACING, _SPACING)
    pressure = 1 + 0.22 * handwriting.wander(rng, len(at), 50)[:, 0]
    taper = np.minimum(0.7 + at, 0.45 + (at[-1] - at) / rng.uniform(0.3, 3)).clip(0, 1)
    return np.column_stack([*(np.interp(at, travelled, axis) for axis in path.T), pressure * taper])


def warped(trace: Floats, amount: float, rng: Generator) -> Floats:
    """A copy with the small, smooth errors that no two writings share."""
    waves = rng.normal(0, (2.6, 2.6, 1.3, 1.3, 0.6, 0.6), (2, 6))
    swings = np.sin((trace[:, :2] @ waves + rng.uniform(0, 7, 6)).astype(np.float32))
    weights = rng.normal(0, amount, (6, 3)) * np.array([0.4, 0.4, 0.7, 0.7, 1, 1])[:, None]
    return np.asarray(trace + swings @ weights)


def turned(trace: Floats, angle: float) -> Floats:
    """Anticlockwise about the origin."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray(trace @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))


def dash(rng: Generator, length: float) -> Floats:
    """A ruled-off rest of a line, from the origin: straight or wavy."""
    x = np.linspace(0, length, max(3, int(length / weighted(rng, {6.0: 3, 0.9: 1}))))
    swing = rng.uniform(0.02, 0.3) * (-1) ** np.arange(len(x))
    return curve(np.column_stack([x, swing + rng.normal(0, 0.02) * x - 0.4]), rng)


def scrawl(rng: Generator) -> Floats:
    """A word worn down to its rhythm: two oscillations and a drift, which make loops, arcs or zigzags."""
    beats = count(rng, 2, 9)
    time = np.linspace(0, beats, 24 * beats)

    def by_beat(values: Floats) -> Floats:
        return np.asarray(np.interp(time, np.arange(beats + 1), values))

    heights = rng.uniform(0.3, 1.1, beats + 1) * np.exp(-rng.uniform(0, 0.25) * np.arange(beats + 1))
    reach = rng.choice((0, 1, -1), beats + 1, p=(0.66, 0.22, 0.12)) * rng.uniform(0.8, 2.2, beats + 1)
    phase = 2 * np.pi * time
    y = -(by_beat(heights + abs(reach)) * np.cos(phase) + by_beat(heights + reach)) / 2
    loop = by_beat(rng.normal(rng.uniform(-0.35, 0.2), 0.15, beats + 1))
    x = by_beat(rng.uniform(0.3, 1.2, beats + 1).cumsum()) * rng.uniform(0.5, 1.4) + loop * np.sin(phase)
    path = np.column_stack([x - x[0], y])
    if chance(rng, 0.4):
        tail = path[-1] + np.array([(0, 0), (1, 0.4), (rng.uniform(2, 7), rng.normal(0, 0.6))])
        path = np.concatenate([path, handwriting.smooth(tail, 0)])
    return along(path, rng)
