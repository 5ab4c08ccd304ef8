"""What a summary says of a report's rows, counted part by part and added up."""

import math
from collections import Counter
from dataclasses import dataclass, field, fields
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from paraph.reports.summary import Histogram, Load, VerdictChange
from paraph.reports.tables import extra_names
from paraph.verdicts import Verdict

_STEPS_IN_A_UNIT = 100
_MOST_BINS = 60
_BIN_WIDTHS = (1, 2, 5, 10, 20, 25, 50)


@dataclass
class Tally:
    earlier: int = 0
    resent: int = 0
    amount_referred: Decimal = Decimal(0)
    verdicts: Counter[str] = field(default_factory=Counter)
    #: By score in hundredths, and whether it was a match.
    scores: Counter[tuple[int, bool]] = field(default_factory=Counter)
    #: By threshold: the scores that do not exceed it.
    below: Counter[float] = field(default_factory=Counter)
    #: The same with the items that are referred for other reasons.
    would_refer: Counter[float] = field(default_factory=Counter)
    #: How many of the scored items their budgets allow to be mismatches.
    budgeted: float = 0
    changes: Counter[tuple[str, str]] = field(default_factory=Counter)
    extras: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, rows: pa.Table, thresholds: list[float], earlier: int) -> "Tally":
        verdicts, before = rows["verdict"].to_pylist(), rows["previous_verdict"].to_pylist()
        matched = pc.equal(rows["verdict"], Verdict.MATCH.value).to_numpy()
        otherwise = ~matched & pc.not_equal(rows["verdict"], Verdict.MISMATCH.value).to_numpy()
        scores = rows["score"].to_numpy()
        scored = ~np.isnan(scores)
        steps = np.floor(scores[scored] * _STEPS_IN_A_UNIT).astype(int)
        return cls(
            earlier,
            len(rows["resend_of"].drop_null()),
            total_amount(rows.filter(~matched)),
            Counter(verdicts),
            Counter(zip(steps.tolist(), matched[scored].tolist(), strict=True)),
            Counter({threshold: int((scores <= threshold).sum()) for threshold in thresholds}),
            Counter({threshold: int(((scores <= threshold) | otherwise).sum()) for threshold in thresholds}),
            float(rows["budget"].to_numpy()[scored].sum()) / 100,
            Counter(pair for pair in zip(before, verdicts, strict=True) if pair[0] not in (None, pair[1])),
            Counter(extra_names(rows)),
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, one.name) + getattr(other, one.name) for one in fields(self)))

    def referred(self) -> Load:
        return Load(self.verdicts.total() - self.verdicts[Verdict.MATCH], self.amount_referred)

    def changed(self) -> list[VerdictChange]:
        return [
            VerdictChange(*pair, items)
            for pair, items in sorted(self.changes.items(), key=lambda c: (-c[1], c[0]))
        ]

    def histogram(self) -> Histogram:
        if not self.scores:
            return Histogram()
        steps = [step for step, _ in self.scores]
        needed = (max(steps) - min(steps) + 1) / _MOST_BINS
        width = next((width for width in _BIN_WIDTHS if width >= needed), 100 * math.ceil(needed / 100))
        first, last = min(steps) // width, max(steps) // width
        referred, matched = counts = [[0] * (last - first + 1) for _ in range(2)]
        for (step, is_match), items in self.scores.items():
            counts[is_match][step // width - first] += items
        edges = [edge * width / _STEPS_IN_A_UNIT for edge in range(first, last + 2)]
        return Histogram(edges, matched, referred)


def total_amount(rows: pa.Table) -> Decimal:
    return Decimal(pc.sum(rows["amount"]).as_py() or 0)
