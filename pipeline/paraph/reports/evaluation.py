"""What an evaluation found: its figures as data and as a table of text."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from paraph.methods.metrics import FORGERIES, SHORTLIST, Estimate, Outcomes, measure, per_writer

WORST_WRITERS = 5
RATE_TITLES = {
    "genuine_referred": "Genuine referred",
    "skilled_passed": "Skilled passed",
    "random_passed": "Random passed",
    "skilled_eer": "Skilled EER",
    "random_eer": "Random EER",
    "skilled_eer_per_writer": "Skilled EER per writer",
    "random_eer_per_writer": "Random EER per writer",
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

    #: The method's name with the parameters that were given and, in a rotation, the fold.
    label: str
    method: str
    parameters: dict[str, Any]
    threshold: float | None
    rates: dict[str, Estimate]
    worst: list[WriterErrors]
    outcomes: Outcomes = field(repr=False)

    @classmethod
    def of(
        cls, label: str, method: str, parameters: dict[str, Any], threshold: float | None, outcomes: Outcomes
    ) -> "Measurement":
        return cls(label, method, parameters, threshold, measure(outcomes), _worst(outcomes), outcomes)


@dataclass(frozen=True)
class Evaluation:
    sets: list[str]
    protocol: str
    writers: int
    #: The most that a writer was enrolled with.
    references: int
    #: By truth.
    items: dict[str, int]
    measurements: list[Measurement]
    #: The folder of the page, if one was written.
    report: str | None = None

    @property
    def rate_titles(self) -> dict[str, str]:
        """Of the rates that these labels allow."""
        measured = {name for each in self.measurements for name in each.rates}
        return {name: title for name, title in RATE_TITLES.items() if name in measured}

    def as_json(self) -> dict[str, Any]:
        measurements = [
            {
                "label": each.label,
                "method": each.method,
                "parameters": each.parameters,
                "threshold": each.threshold,
                **{name: round(rate.value, 2) for name, rate in each.rates.items()},
                "intervals": {name: [round(end, 2) for end in rate[1:]] for name, rate in each.rates.items()},
                "worst": [vars(writer) for writer in each.worst],
            }
            for each in self.measurements
        ]
        return {**vars(self), "measurements": measurements}

    def __str__(self) -> str:
        items = ", ".join(f"{count:,} {truth}" for truth, count in self.items.items())
        lines = [f"{self.writers:,} writers with up to {self.references} references. Items: {items}."]
        for each in self.measurements:
            lines += ["", each.label]
            lines += [
                f"  {title:<24}{rate.value:6.2f}%  ({rate.low:.1f} to {rate.high:.1f})"
                for name, title in RATE_TITLES.items()
                if (rate := each.rates.get(name))
            ]
            if each.worst:
                lines.append(f"  {'Worst writers':<25}{', '.join(writer.writer for writer in each.worst)}")
        return "\n".join([*lines, *(["", f"Report: {self.report}/index.html"] if self.report else [])])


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
