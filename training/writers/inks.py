"""A writing as the finder would give it: through some pen and scanner, with what print has left on it."""

import cv2
import numpy as np
from numpy.random import Generator

from paraph.finding import levels
from paraph.types import Floats, Pixels
from training.pages.chance import chance, count, log_uniform, noise
from training.pages.pens import Pen

_GRAIN = np.random.default_rng(0).standard_normal((1400, 1400), np.float32)


def ink_of(writing: Floats, rng: Generator) -> tuple[Pixels, Floats]:
    """From (moments, 3) to the ink, and the place (moments, 2) of each moment on it."""
    tilt = rng.normal(0, 0.04)
    places = writing[:, :2] @ np.array([[1, tilt], [-tilt, 1]])
    diagonal = log_uniform(rng, 230, 680)
    places *= diagonal / np.hypot(*np.ptp(places[writing[:, 2] > 0], axis=0))
    pen = Pen(
        width=max(1.6, diagonal * log_uniform(rng, 0.0045, 0.016)),
        darkness=1,
        flex=rng.uniform(0.25, 0.9),
        fading=rng.uniform(0, 0.9) * chance(rng, 0.8),
        dryness=rng.uniform(0, 0.35) * chance(rng, 0.3),
    )
    drawn, left, top = pen.draw(_trace(np.column_stack([places, writing[:, 2]]), pen.width / 3), rng)
    scanned = _scanned(drawn, rng)
    if chance(rng, 0.3):
        _mar(scanned, rng)
    return scanned, places - (left, top)


def _trace(writing: Floats, spacing: float) -> Floats:
    """Points `spacing` apart on a smooth curve through the moments, wherever the pen is down."""
    curve = cv2.resize(writing, (3, 4 * len(writing)), interpolation=cv2.INTER_CUBIC)
    travelled = np.r_[0, np.hypot(*np.diff(curve[:, :2], axis=0).T).cumsum()]
    at = np.arange(0, travelled[-1], spacing)
    trace = np.column_stack([np.interp(at, travelled, column) for column in curve.T])
    return np.asarray(trace[trace[:, 2] > 0.1])


def _scanned(drawn: Pixels, rng: Generator) -> Pixels:
    blurred = cv2.GaussianBlur(drawn, (5, 5), log_uniform(rng, 0.4, 1))
    y, x = rng.integers(300, size=2)
    grain = _GRAIN[y : y + len(drawn), x : x + drawn.shape[1]] * log_uniform(rng, 0.01, 0.1)
    dark = np.asarray(cv2.multiply(blurred, 1 + grain, dtype=cv2.CV_8U), np.uint8)
    pen = levels.pen_darkness(dark)
    if chance(rng, 0.35):
        return levels.strength(dark, pen)
    written = cv2.threshold(dark, pen * rng.uniform(0.22, 0.6), 255, cv2.THRESH_BINARY)[1]
    if chance(rng, 0.4):  # a copy of a copy, in which strokes swell and round off
        blurred = cv2.GaussianBlur(written, (0, 0), rng.uniform(0.7, 1.4))
        written = cv2.threshold(blurred, rng.uniform(45, 125), 255, cv2.THRESH_BINARY)[1]
    return np.asarray(written, np.uint8)


def _mar(ink: Pixels, rng: Generator) -> None:
    """Leave a piece of a rule or a few letters, or take away what they crossed."""
    height, width = ink.shape
    for _ in range(count(rng, 1, 2)):
        x, y = int(rng.uniform(-0.2, 0.9) * width), int(rng.uniform(0.3, 1) * height)
        shade = 255 * chance(rng, 0.5)
        if chance(rng, 0.5):
            length = int(width * rng.uniform(0.03, 0.25 if shade else 1))
            cv2.line(ink, (x, y), (x + length, y), shade, count(rng, 1, 3))
        elif shade or chance(rng, 0.5):
            letters = "".join(map(chr, rng.integers(65, 123, count(rng, 1, 5))))
            cv2.putText(
                ink, letters, (x, y), cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.3, 0.6), shade, count(rng, 1, 2)
            )
        else:
            ink[noise(rng, ink.shape, rng.uniform(3, 12)) > rng.uniform(1.2, 2)] = 0
