"""An evaluation's `index.html`: the rates side by side, DET curves and score distributions."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from paraph.methods.metrics import FORGERIES, Outcomes, trade_off
from paraph.reports.evaluation.figures import Evaluation, Measurement
from paraph.reports.rendering import render

#: Of a larger sweep the table has every row, and the charts have the best.
MOST_CHARTED = 8
_DET_TICKS = (0.1, 0.5, 1, 2, 5, 10, 20, 40, 60)
_DET_POINTS = 400
_BINS = 48


def render_evaluation(evaluation: Evaluation, wholes: Sequence[tuple[Measurement, Outcomes]]) -> str:
    """One self-contained HTML file. `wholes` are the measurements on all items, with what they measured."""
    kinds = [kind for kind in FORGERIES if f"{kind}_eer" in evaluation.rate_titles]
    best = sorted(wholes, key=lambda pair: [pair[0].rates[f"{kind}_eer"] for kind in kinds])[:MOST_CHARTED]
    return render(
        "evaluation",
        evaluation=evaluation,
        variants=len(wholes),
        charted=[measurement for measurement, _ in best],
        colours={measurement.title: number for number, (measurement, _) in enumerate(best)},
        curves={kind: [_det_curve(outcomes, kind) for _, outcomes in best] for kind in kinds},
        ticks={tick: _deviate(tick) for tick in _DET_TICKS},
        distributions=[_distributions(outcomes) for _, outcomes in best],
    )


def _deviate(rate: float) -> float:
    """A percentage on the normal scale, on which normally distributed scores give straight lines."""
    return NormalDist().inv_cdf(min(max(rate, _DET_TICKS[0] / 2), 99) / 100)


def _det_curve(outcomes: Outcomes, kind: str) -> list[tuple[float, float]]:
    """(accepted, rejected) as deviates, thinned evenly along the curve."""
    rejected, accepted = trade_off(outcomes.scores("genuine"), outcomes.scores(kind))
    points = np.vectorize(_deviate)(np.column_stack([accepted, rejected]))
    along = points[:, 1] - points[:, 0]
    kept = np.unique(np.round(along / np.ptp(along) * _DET_POINTS), return_index=True)[1]
    return [(x, y) for x, y in points[kept].tolist() if max(x, y) <= _deviate(_DET_TICKS[-1])]


def _distributions(outcomes: Outcomes) -> tuple[list[float], dict[str, list[float]], list[float]]:
    """Bin edges, each truth's share in each bin, and the thresholds. The outer bins take in the tails."""
    scored = np.isfinite(outcomes.score)
    if not scored.any():
        return [], {}, []
    edges = np.histogram_bin_edges(np.percentile(outcomes.score[scored], (0.5, 99.5)), _BINS)
    shares = {
        truth: (np.histogram(scores.clip(edges[0], edges[-1]), edges)[0] / len(scores)).tolist()
        for truth in ("genuine", *FORGERIES)
        if len(scores := outcomes.score[scored & (outcomes.truth == truth)])
    }
    return edges.tolist(), shares, np.unique(outcomes.threshold[scored]).tolist()
