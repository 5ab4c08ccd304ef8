"""One writer's signatures and imitations of them, with the same moments marked on each."""

import numpy as np
from numpy.random import Generator

from paraph.features.fused.frame import PLANES, SPREAD, framed, grid_of
from paraph.features.fused.strokes import DIAGONAL, resample, trace, written
from paraph.types import Floats, Pixels
from training.examples import Example
from training.writers.inks import ink_of
from training.writers.movements import imitate, invent, perform

GENUINE, IMITATIONS = 4, 2
_POINTS = 64
#: How far along the stroke a mark may be off, in spreads: real patches are not taken at the same moments.
_JITTER = 0.05


def draw(rng: Generator) -> list[Example]:
    """Every array has the signatures along its first axis, the genuine ones first."""
    writer = invent(rng)
    movements = [writer] * GENUINE + [imitate(writer, rng) for _ in range(IMITATIONS)]
    writings = [perform(movement, rng) for movement in movements]
    images, paths = zip(*(_seen(writing, rng) for writing in writings), strict=True)
    is_down = np.median([writing[:, 2] for writing in writings], axis=0) > 0.15
    lengths = np.hypot(*np.gradient(np.mean(paths, axis=0), axis=0).T)
    inked = (lengths * is_down).cumsum()
    moments = np.arange(len(inked)) + 0.5
    marked = np.interp((np.arange(_POINTS) + rng.random(_POINTS)) / _POINTS * inked[-1], inked, moments)
    jitter = _JITTER * SPREAD / np.interp(marked, moments, lengths).clip(1)

    height, width = (-(-np.max([image.shape[1:] for image in images], axis=0) // 16) * 16).tolist()
    planes = np.zeros((len(images), PLANES, height, width), np.uint8)
    places = np.empty((len(images), _POINTS, 2), np.float32)
    for index, (image, path) in enumerate(zip(images, paths, strict=True)):
        planes[index, :, : image.shape[1], : image.shape[2]] = image
        at = marked + rng.normal(0, jitter)
        places[index] = np.column_stack([np.interp(at, moments - 0.5, axis) for axis in path.T])
    return [{"planes": planes, "grid": grid_of(places, planes), "places": places / SPREAD}]


def _seen(writing: Floats, rng: Generator) -> tuple[Pixels, Floats]:
    """The describer's view of a writing, and where each moment lies in it."""
    ink, places = ink_of(writing, rng)
    image = resample(ink)
    strokes = trace(written(image))
    view, origin = framed(image, strokes)
    places = (places - np.divide(ink.shape[::-1], 2) + 0.5) * DIAGONAL / np.hypot(*ink.shape)
    places += np.divide(image.shape[::-1], 2) - 0.5
    return view, SPREAD * (places @ strokes.pose[:, :2].T + strokes.pose[:, 2]) + origin
