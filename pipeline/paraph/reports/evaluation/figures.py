"""What an evaluation found: its figures, and a row for each item."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from paraph.methods.metrics import CAUGHT_AT, FORGERIES, SHORTLIST, Outcomes, measure, per_writer

WORST_WRITERS = 5
RATE_TITLES = {
    "genuine_referred": "Genuine referred",
    "skilled_passed": "Skilled passed",
    "random_passed": "Random passed",
    "skilled_eer": "Skilled EER",
    "random_eer": "Random EER",
    "skilled_eer_per_writer": "Skilled EER per writer",
    "random_eer_per_writer": "Random EER per writer",
    **{name: f"Skilled caught at {budget:g}%" for name, budget in CAUGHT_AT.items()},
    "identified": "Identified",
    "shortlisted": f"In the first {SHORTLIST}",
    "unsigned_found": "Unsigned found",
}


@dataclass(frozen=True)
class WriterErrors:
    writer: str
    #: Against the hardest kind of forgery in the set, at the writer's own threshold. None without forgeries.
    eer: float | None
    genuine: int
    genuine_referred: int
    forgeries: int
    forgeries_passed: int


@dataclass(frozen=True)
class Measurement:
    """One method, with one choice of parameters, on the labelled items."""

    #: The method's name, with the values that a sweep gave it.
    label: str
    #: One turn of a rotation, or empty for all items.
    fold: str
    method: str
    parameters: dict[str, Any]
    #: Percentages under the names of `RATE_TITLES`, and their 95% confidence intervals.
    rates: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    worst: list[WriterErrors]

    @classmethod
    def of(cls, label: str, fold: str, method: str, parameters: dict[str, Any], outcomes: Outcomes) -> Self:
        estimates = measure(outcomes)
        rates = {name: round(each.value, 2) for name, each in estimates.items()}
        intervals = {name: (round(each.low, 2), round(each.high, 2)) for name, each in estimates.items()}
        return cls(label, fold, method, parameters, rates, intervals, _worst(outcomes))

    @property
    def title(self) -> str:
        return f"{self.label} ({self.fold})" if self.fold else self.label


@dataclass(frozen=True)
class Evaluation:
    run: str
    #: None without a report's place or a workspace.
    report: str | None
    sets: list[str]
    protocol: str
    writers: int
    #: The most that a writer was enrolled with.
    references: int
    budget: float
    #: By truth.
    items: dict[str, int]
    measurements: list[Measurement]
    warnings: list[str]
    versions: dict[str, str]

    @property
    def rate_titles(self) -> dict[str, str]:
        """Of the rates that these labels allow."""
        measured = {name for each in self.measurements for name in each.rates}
        return {name: title for name, title in RATE_TITLES.items() if name in measured}


def score_table(label: str, outcomes: Outcomes) -> pa.Table:
    """One row an item, with an empty cell for a number that there is not."""
    columns = {
        name: pa.array(values, mask=~np.isfinite(values) if values.dtype.kind == "f" else None)
        for name, values in vars(outcomes).items()
    }
    columns["place"] = columns["place"].cast(pa.int64())
    return pa.table({"method": pa.repeat(label, len(outcomes.item)), **columns})


def _worst(outcomes: Outcomes) -> list[WriterErrors]:
    """The writers with the most wrong verdicts for their number of items."""
    names, writer = np.unique(outcomes.writer, return_inverse=True)
    genuine, forged = outcomes.truth == "genuine", np.isin(outcomes.truth, FORGERIES)
    passed = outcomes.verdict == "match"
    counts = np.array(
        [
            np.bincount(writer[of], minlength=len(names))
            for of in (genuine, genuine & ~passed, forged, forged & passed)
        ]
    )
    wrong = (counts[1::2] / np.maximum(counts[::2], 1)).sum(axis=0)
    eer = per_writer(outcomes, "skilled" if "skilled" in outcomes.truth else "random")
    return [
        WriterErrors(
            str(names[n]), None if np.isnan(eer[n]) else round(float(eer[n]), 2), *counts[:, n].tolist()
        )
        for n in np.argsort(-wrong, kind="stable")[:WORST_WRITERS]
        if wrong[n]
    ]
