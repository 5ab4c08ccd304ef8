"""What `summary.json` holds, and the top of the page shows."""

import json
from dataclasses import dataclass, field, fields, is_dataclass
from decimal import Decimal
from typing import Any

from paraph.verdicts import Band


@dataclass(frozen=True)
class Load:
    """A number of items, and the sum of those amounts that are known."""

    items: int = 0
    amount: Decimal = Decimal(0)


@dataclass(frozen=True)
class Alternative:
    """How many of the report's scored items another budget would have called a mismatch."""

    budget: float
    threshold: float
    mismatches: int
    #: With the items that are referred whatever their score.
    referred: int


@dataclass(frozen=True)
class VerdictChange:
    before: str
    after: str
    items: int


@dataclass(frozen=True)
class Histogram:
    """Scores in equal bins: `edges` has one entry more than each list of counts."""

    edges: list[float] = field(default_factory=list)
    matched: list[int] = field(default_factory=list)
    referred: list[int] = field(default_factory=list)


@dataclass(kw_only=True)
class Summary:
    run: str
    #: `scan`, `rescore` or `report`.
    command: str
    report: str
    workspace: str
    archive: str | None = None
    #: In UTC, as ISO 8601.
    started: str
    method: str
    model_version: int

    #: found = earlier + the sum of `verdicts`. `earlier` items are in a report that was finished before.
    found: int = 0
    earlier: int = 0
    verdicts: dict[str, int] = field(default_factory=dict)
    #: Files and records that are no items, or that the run's selection left out, by reason.
    passed_over: dict[str, int] = field(default_factory=dict)

    referred: Load = Load()
    #: How many items the team can review, and the referred ones that rank beyond that.
    capacity: int | None = None
    beyond_capacity: Load = Load()
    #: The highest budget at which the team could review all that is referred.
    budget_for_capacity: float | None = None
    #: How many reviewers the referred items are dealt out to.
    shares: int | None = None
    #: The referred items that a report with pages, but without shares, had no room for.
    on_no_page: int = 0
    bands: list[Band] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    scores: Histogram = Histogram()
    changes: list[VerdictChange] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    settings: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    #: By stage.
    seconds: dict[str, float] = field(default_factory=dict)


def as_json(record: Any) -> str:
    """A dataclass, or a list of them. Amounts become numbers and dates ISO 8601 text."""

    def plain(value: Any) -> Any:
        if is_dataclass(value):
            return {field.name: getattr(value, field.name) for field in fields(value)}
        return float(value) if isinstance(value, Decimal) else str(value)

    return json.dumps(record, default=plain, indent=2) + "\n"
