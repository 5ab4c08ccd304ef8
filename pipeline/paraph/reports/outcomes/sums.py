"""The evidence's figures, summed by group within each part of the items and then over the parts."""

import datetime
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from paraph.reports.outcomes.evidence import Figures, Override, PassedForgery, VersionScores
from paraph.reports.summary import Load
from paraph.verdicts import ACTIONS, FORGED, HOLD, PAY, RETURN, Verdict

#: Scores beyond these count with them.
LOWEST_SCORE, HIGHEST_SCORE = -7, 1
_STEPS_IN_A_UNIT = 20
_MOST_FORGERIES, _MOST_REASONS, _REASONS_A_PART, _MOST_PERIODS = 100, 5, 200, 45
_FIGURES = [one.name for one in fields(Figures)[1:]]
_CASE = ["verdict", "decision", "action"]
_PERIODS: dict[str, Callable[[datetime.date], datetime.date]] = {
    "day": lambda day: day,
    "week": lambda day: day - datetime.timedelta(day.weekday()),
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}


@dataclass(frozen=True)
class Sums:
    """Small tables, so that many parts' can pass through the driver."""

    by_day: pa.Table
    by_case: pa.Table
    by_score: pa.Table
    by_reason: pa.Table
    by_version: pa.Table
    passed: pa.Table

    @classmethod
    def of(cls, reviewed: pa.Table, matches: pa.Table, every: pa.Table) -> "Sums":
        """`reviewed` has each item's verdict as it was reviewed, with its `decision` and `action`.

        `matches` are those of the forged items that had one, and `every` has a verdict for each item and
        model version.
        """
        rows = _with_figures(reviewed, matches["item"])
        scored = rows.filter(pc.field("score").is_valid())
        band = np.floor(scored["score"].to_numpy()).clip(LOWEST_SCORE, HIGHEST_SCORE).astype(int)
        return cls(
            _summed(rows, ["day"]),
            _summed(rows, _CASE),
            _summed(scored.append_column("band", pa.array(band)), ["band"]),
            _reasons(rows.filter(_IS_OVERRIDE)),
            _score_steps(every.filter(pc.field("score").is_valid())),
            _largest(matches.select([one.name for one in fields(PassedForgery)])),
        )

    @classmethod
    def joined(cls, parts: Sequence["Sums"]) -> "Sums":
        return cls(*(pa.concat_tables(getattr(part, one.name) for part in parts) for one in fields(cls)))

    def total(self) -> Figures:
        return Figures(None, *(pc.sum(self.by_case[name], min_count=0).as_py() for name in _FIGURES))

    def actions(self) -> dict[str, Load]:
        return _loads(self.by_case)

    def unreviewed(self) -> dict[str, Load]:
        return _loads(self.by_case.filter(_IS_REFERRED & pc.field("decision").is_null()))

    def decisions(self) -> dict[str, int]:
        counts = {one.group: one.items for one in _figures(self.by_case, "decision")}
        return {decision: counts.get(decision, 0) for decision in ACTIONS}

    def periods(self) -> tuple[str, list[Figures]]:
        """By the shortest period of which a chart has room for all."""
        rows = _summed(self.by_day.filter(pc.field("day").is_valid()), ["day"])
        days = rows["day"].to_pylist()
        period = next(
            (p for p, start in _PERIODS.items() if len(set(map(start, days))) <= _MOST_PERIODS), "year"
        )
        starts = pa.array(map(_PERIODS[period], days), pa.date32())
        return period, _figures(rows.append_column("start", starts), "start")

    def verdicts(self) -> list[Figures]:
        return sorted(_figures(self.by_case, "verdict"), key=lambda one: list(Verdict).index(one.group))

    def scores(self) -> list[Figures]:
        return _figures(self.by_score, "band")

    def passed_forgeries(self) -> list[PassedForgery]:
        return [PassedForgery(**row) for row in _largest(self.passed).to_pylist()]

    def overrides(self) -> list[Override]:
        reasons: dict[tuple[str, str], Counter[str]] = {}
        for row in self.by_reason.sort_by("reason").to_pylist():
            reasons.setdefault((row["verdict"], row["decision"]), Counter())[row["reason"]] += row["items"]
        groups = _summed(self.by_case.filter(_IS_OVERRIDE), ["verdict", "decision"])
        return [
            Override(
                *case,
                row["items"],
                row["amount"],
                dict(reasons.get(case, Counter()).most_common(_MOST_REASONS)),
            )
            for row in groups.sort_by([("items", "descending"), ("verdict", "ascending")]).to_pylist()
            for case in [(row["verdict"], row["decision"])]
        ]

    def versions(self) -> list[VersionScores]:
        rows = self.by_version.sort_by([("model_version", "ascending"), ("step", "ascending")])
        numbers = rows["model_version"].to_numpy()
        _, starts, sizes = np.unique(numbers, return_index=True, return_counts=True)
        return [_version_scores(rows.slice(start, size)) for start, size in zip(starts, sizes, strict=True)]


_IS_REFERRED = pc.field("verdict") != Verdict.MATCH.value
_IS_OVERRIDE = pc.field("decision").is_valid() & (pc.field("action") == pc.if_else(_IS_REFERRED, PAY, RETURN))


def _with_figures(rows: pa.Table, passed: pa.ChunkedArray) -> pa.Table:
    """What each item adds to every one of the `Figures`."""
    is_scored, is_reviewed = rows["score"].is_valid(), rows["decision"].is_valid()
    flags = {
        "items": rows["item"].is_valid(),
        "scored": is_scored,
        "mismatches": pc.equal(rows["verdict"], Verdict.MISMATCH.value),
        "referred": (is_referred := pc.not_equal(rows["verdict"], Verdict.MATCH.value)),
        "reviewed": is_reviewed,
        "referred_and_reviewed": pc.and_(is_referred, is_reviewed),
        "forged": pc.equal(rows["decision"], FORGED).fill_null(False),
        "passed": pc.is_in(rows["item"], passed.combine_chunks()),
    }
    columns = {name: rows[name] for name in ("day", "score", "amount", "decision_note", *_CASE)}
    columns |= {name: flag.cast(pa.int64()) for name, flag in flags.items()}
    for name in ("referred", "forged", "passed"):
        columns[f"{name}_amount"] = pc.if_else(flags[name], rows["amount"], None)
    return pa.table(columns | {"budgeted": pc.if_else(is_scored, pc.divide(rows["budget"], 100.0), 0.0)})


def _summed(rows: pa.Table, by: list[str], names: Sequence[str] = _FIGURES) -> pa.Table:
    of_none_too = pc.ScalarAggregateOptions(min_count=0)
    sums = rows.group_by(by, use_threads=False).aggregate([(name, "sum", of_none_too) for name in names])
    return sums.rename_columns({f"{name}_sum": name for name in names})


def _figures(rows: pa.Table, by: str) -> list[Figures]:
    return [Figures(row.pop(by), **row) for row in _summed(rows, [by]).sort_by(by).to_pylist()]


def _loads(rows: pa.Table) -> dict[str, Load]:
    loads = {one.group: Load(one.items, one.amount) for one in _figures(rows, "action")}
    return {action: loads.get(action, Load(0, Decimal(0))) for action in (PAY, RETURN, HOLD)}


def _reasons(overrides: pa.Table) -> pa.Table:
    """Notes are one reason if they differ only in case, blanks or a full stop."""
    notes = [" ".join(note.lower().split()).rstrip(".") for note in overrides["decision_note"].to_pylist()]
    rows = overrides.append_column("reason", pa.array(notes, pa.string())).filter(pc.field("reason") != "")
    counts = _summed(rows, ["verdict", "decision", "reason"], ["items"])
    return counts.sort_by([("items", "descending")])[:_REASONS_A_PART]


def _score_steps(rows: pa.Table) -> pa.Table:
    columns: dict[str, Any] = {
        "model_version": rows["model_version"],
        "method": rows["method"],
        "step": np.round(rows["score"].to_numpy() * _STEPS_IN_A_UNIT).astype(int),
        "items": np.ones(len(rows), int),
        "mismatches": pc.equal(rows["verdict"], Verdict.MISMATCH.value).cast(pa.int64()),
    }
    return _summed(pa.table(columns), ["model_version", "method", "step"], ["items", "mismatches"])


def _version_scores(steps: pa.Table) -> VersionScores:
    so_far = steps["items"].to_numpy().cumsum()
    places = so_far.searchsorted(np.array([0.1, 0.5, 0.9]) * so_far[-1])
    low, median, high = (steps["step"].to_numpy()[places] / _STEPS_IN_A_UNIT).tolist()
    number, method = steps["model_version"][0].as_py(), steps["method"][0].as_py()
    return VersionScores(
        number, method, int(so_far[-1]), pc.sum(steps["mismatches"]).as_py(), low, median, high
    )


def _largest(forgeries: pa.Table) -> pa.Table:
    return forgeries.sort_by([("amount", "descending"), ("item", "ascending")])[:_MOST_FORGERIES]
