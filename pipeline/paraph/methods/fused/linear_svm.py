"""A linear support vector machine for each writer, in a space where what varies within a hand counts little.

That space is learnt from the cohort, and fits the cohort's own references too well: they would look more
alike than later signatures do, and the threshold would come out too strict. So it is learnt `FOLDS` times,
and each writer uses the one that was learnt without them.

The other side of each machine is made up: every rival is a blend of many writers. So neither the cohort nor
anyone else's model holds a person's own signature, and erasing a writer need not touch them.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from paraph.features.fused.codebook import quantise
from paraph.methods.svm import fit_weights
from paraph.types import Arrays, Floats, Reals

FOLDS = 4
_RANK = 64
#: Directions that hold more than this share of the variance within writers are damped.
_NOTABLE = 1 / 250
#: Each fold has this many rivals, each a blend of this many writers or, where it has fewer, of all.
_RIVALS, _BLENDED = 128, 8
_COST = 0.3

Vectors = NDArray[np.int8]


@dataclass(frozen=True)
class Machine:
    """Its arrays in the cohort and in a model have names that start with `name`."""

    name: str
    #: The length of each part of a vector.
    lengths: Mapping[str, int]

    def gather(self, writers: Sequence[Vectors]) -> Arrays:
        """From each cohort writer's vectors (n, d), where n may be 0."""
        if sum(len(own) > 0 for own in writers) < _BLENDED:  # an average of so few would show each of them
            writers = [own[:0] for own in writers]
        vectors = np.concatenate(writers)
        owners = np.repeat(np.arange(len(writers)), [len(own) for own in writers])
        deviations = np.concatenate([own - own.sum(axis=0) / max(len(own), 1) for own in writers], dtype="f")
        dampers = np.zeros((FOLDS, _RANK, vectors.shape[1]), np.float32)
        for fold, damper in enumerate(dampers):
            for part in self._parts():
                damper[:, part] = _damper(deviations[owners % FOLDS != fold, part])
        centre = (vectors.sum(axis=0) / max(len(vectors), 1)).astype(np.float32)
        return {
            f"{self.name}_centre": centre,
            f"{self.name}_dampers": dampers,
            f"{self.name}_rivals": np.array([_blends(writers, centre, fold) for fold in range(FOLDS)]),
        }

    def train(self, cohort: Arrays, own: Vectors, cohort_index: int | None) -> Arrays:
        """The hyperplane, as its normal and then its offset. It is empty where a side has no vectors."""
        rivals = cohort[f"{self.name}_rivals"][fold_of(cohort_index)]
        if not (len(own) and len(rivals)):
            return {self.name: np.empty(0, np.float16)}
        samples = self.embed(cohort, np.concatenate([own, rivals]), fold_of(cohort_index))
        weights, offset = fit_weights(samples @ samples.T, len(own), _COST)
        return {self.name: np.append(weights @ samples, offset).astype(np.float16)}

    def decide(self, cohort: Arrays, plane: Floats, vectors: Sequence[Vectors], fold: int) -> Floats:
        """Above 0 on the writer's side of the `plane`, and 1 at the margin. NaN where either is empty."""
        decisions = np.full(len(vectors), math.nan)
        if len(plane) and (given := [index for index, vector in enumerate(vectors) if len(vector)]):
            # As (n, 1, d), each gets a product of its own. One for all would round differently with n.
            embedded = self.embed(cohort, np.array([vectors[index] for index in given]), fold)
            decisions[given] = (embedded @ plane[:-1].astype(np.float32))[:, 0] + plane[-1]
        return decisions

    def embed(self, cohort: Arrays, vectors: Vectors, fold: int) -> Reals:
        """Unit vectors (..., d): centred, damped, and with all parts equally long."""
        embedded: Reals = np.subtract(vectors, cohort[f"{self.name}_centre"], dtype=np.float32)
        for part in self._parts():
            damper, values = cohort[f"{self.name}_dampers"][fold, :, part], embedded[..., part]
            values -= values @ damper.T @ damper
            values /= np.sqrt(len(self.lengths) * np.square(values).sum(axis=-1, keepdims=True) + 1e-9)
        return embedded

    def _parts(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(accumulate(self.lengths.values(), initial=0))]


def fold_of(cohort_index: int | None) -> int:
    return (cohort_index or 0) % FOLDS


def leading_axes(rows: Reals, count: int) -> tuple[Reals, Reals]:
    """At most `count` principal axes (k, d) of `rows` (n, d), roughly, and their sums of squares."""
    from sklearn.utils.extmath import randomized_svd

    _, lengths, axes = randomized_svd(rows, count, n_oversamples=16, n_iter=1, random_state=0)
    return axes, np.square(lengths)


def _blends(writers: Sequence[Vectors], centre: Reals, fold: int) -> Vectors:
    """(n, d): vectors that spread as people's do, from the writers outside a fold."""
    rng = np.random.default_rng(fold)
    others = [own for index, own in enumerate(writers) if len(own)]
    others = [own for index, own in enumerate(writers) if len(own) and index % FOLDS != fold] or others
    blends = np.empty((_RIVALS if others else 0, len(centre)), np.float32)
    for blend in blends:
        chosen = [rng.choice(others[index]) for index in rng.permutation(len(others))[:_BLENDED]]
        signs = rng.choice((-1, 1), len(chosen))
        blend[:] = centre + signs @ (chosen - centre) / math.sqrt(len(chosen))
    return quantise(blends)


def _damper(deviations: Reals) -> Reals:
    """D (rank, d), such that x - x D' D whitens the largest `deviations` (n, d)."""
    damper = np.zeros((_RANK, deviations.shape[1]), np.float32)
    if deviations.any():
        axes, sizes = leading_axes(deviations, _RANK)
        floor = _NOTABLE * np.square(deviations).sum()
        damper[: len(axes)] = axes * np.sqrt(1 - np.sqrt(floor / (sizes + floor)))[:, None]
    return damper
