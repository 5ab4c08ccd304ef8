"""One writer's support vector machine against the cohort. scikit-learn trains it; NumPy alone scores it."""

import numpy as np
from numpy.typing import NDArray

from paraph.types import Arrays, Floats

# The solver has no bound of its own, and rounding can keep it from ending. A fit needs some hundred steps.
_MOST_STEPS = 200_000


def rbf(vectors: Floats, others: Floats, gamma: float) -> Floats:
    """exp(-gamma * squared distance) from each of `vectors` (n, d) to each of `others` (m, d), as (n, m)."""
    vectors, others = np.asarray(vectors, np.float32), np.asarray(others, np.float32)
    squared = _squared_norms(vectors)[:, None] + _squared_norms(others) - 2 * (vectors @ others.T)
    similarity: Floats = np.exp(-gamma * np.maximum(squared, 0))
    return similarity


def fit_weights(gram: Floats, own: int, cost: float) -> tuple[Floats, float]:
    """Separate the first `own` samples from the rest, given any kernel `gram` (n, n) between them all.

    Returns weights (n,), zero but for the support vectors, and a bias: a sample whose kernel values are
    `k` (n,) has the decision value `k @ weights + bias`. Both classes weigh the same, however few are `own`.
    """
    from sklearn.svm import SVC

    machine = SVC(kernel="precomputed", C=cost, class_weight="balanced", max_iter=_MOST_STEPS)
    machine.fit(gram, np.arange(len(gram)) < own)
    weights = np.zeros(len(gram), np.float32)
    weights[machine.support_] = machine.dual_coef_[0]
    return weights, float(machine.intercept_[0])


def _squared_norms(vectors: Floats) -> Floats:
    norms: Floats = np.einsum("ij,ij->i", vectors, vectors)
    return norms


def train(own: Floats, cohort: Floats, rivals: NDArray[np.bool_], gamma: float, cost: float) -> Arrays:
    """A machine for the vectors `own` (n, d) against the rows of `cohort` (m, d) that `rivals` (m,) marks.

    The model keeps its own support vectors, in their dtype, and only a weight for each of the cohort's.
    """
    samples = np.concatenate([own, cohort[rivals]], dtype=np.float32)
    weights, bias = fit_weights(rbf(samples, samples, gamma), len(own), cost)
    own_weights, cohort_weights = weights[: len(own)], np.zeros(len(cohort), np.float32)
    cohort_weights[rivals] = weights[len(own) :]
    return {
        "support": own[own_weights != 0],
        "support_weights": own_weights[own_weights != 0],
        "cohort_weights": cohort_weights,
        "bias": np.array([bias], np.float32),
    }


def decide(model: Arrays, cohort: Floats, vectors: Floats, gamma: float) -> Floats:
    """The decision value of each of `vectors` (n, d): above 0 on the writer's side, and 1 at the margin."""
    used = np.flatnonzero(model["cohort_weights"])
    support = np.concatenate([model["support"], cohort[used]], dtype=np.float32)
    weights = np.concatenate([model["support_weights"], model["cohort_weights"][used]])
    # One vector at a time: a matrix product rounds differently with the size of the batch.
    sums = [rbf(vector[None], support, gamma)[0] @ weights for vector in vectors]
    return np.array(sums, np.float64) + float(model["bias"][0])
