"""An SVM on the grain of the line, which speaks for a crop if it is in the writer's one usual pen."""

import math
from collections.abc import Sequence

import numpy as np

from paraph.features.fused.extract import PEN, SHADED, SIZE, WIDTH
from paraph.methods.fused.linear_svm import Machine, Vectors
from paraph.types import Arrays, Floats

MACHINE = Machine("pen", PEN)
#: A crop's grain is compared if its zoom is this near the references'. From 300 to 200 dpi is 0.4.
_MOST_ZOOM = 0.3
#: References' log widths deviate by less than the first if they are in one pen, and more in several.
_ONE_PEN, _SEVERAL_PENS = 0.1, 0.13
#: What the writer's own signature gets with another pen, and with the usual one.
_STRANGE, _FAMILIAR = 0.1, 0.9


def gather(writers: Sequence[Sequence[Arrays]]) -> Arrays:
    """From each cohort writer's references, as they were written."""
    variety = np.median([each for own in writers for each in _variety(own)] or [_SEVERAL_PENS])
    return MACHINE.gather(list(map(_vectors, writers))) | {"pen_variety": np.array([variety])}


def train(cohort: Arrays, references: Sequence[Arrays], cohort_index: int | None) -> Arrays:
    # A few references may be alike by chance, so other people's pens count too.
    gauges, variety = _gauges(references), np.mean([*_variety(references), *cohort["pen_variety"]])
    trust = np.interp(variety, (_ONE_PEN, _SEVERAL_PENS), (1, 0))
    # The usual zoom of the bitonal references and of the grey ones, or one that no crop is near.
    zooms = [np.median(_zoom(gauges[gauges[:, SHADED] == shaded]).tolist() or [-1.0]) for shaded in (0, 1)]
    own = _vectors(references)[: None if trust else 0]
    return MACHINE.train(cohort, own, cohort_index) | {"scans": np.array([*zooms, trust])}


def familiarity(cohort: Arrays, model: Arrays, features: Sequence[Arrays], fold: int) -> Floats:
    """0 for a strange pen or where the grain cannot be compared, so that it never counts against anyone."""
    gauges = np.array([one["gauges"] for one in features], float)
    decisions = MACHINE.decide(cohort, model["pen"], [one["pen"] for one in features], fold)
    is_alike = abs(_zoom(gauges) - model["scans"][gauges[:, SHADED].astype(int)]) < _MOST_ZOOM
    known = np.where(is_alike, decisions, math.nan).clip(_STRANGE, _FAMILIAR) - _STRANGE
    return np.asarray(np.nan_to_num(known) * model["scans"][-1])


def _vectors(references: Sequence[Arrays]) -> Vectors:
    """Of those that were not cut from cheques."""
    return np.concatenate([one["pen"] for one in references])


def _gauges(references: Sequence[Arrays]) -> Floats:
    return np.array([one["gauges"] for one in references if len(one["pen"])], float).reshape(-1, SHADED + 1)


def _variety(references: Sequence[Arrays]) -> list[float]:
    """How much their pens differ, if there are two to compare."""
    widths = _gauges(references)[:, WIDTH]
    return [float(widths.std(ddof=1))] if len(widths) > 1 else []


def _zoom(gauges: Floats) -> Floats:
    """A finer scan makes both the strokes and the whole larger. A writer seldom does."""
    return (gauges[:, WIDTH] + gauges[:, SIZE]) / 2
