"""What the `summary.json` of `outcomes` holds, and its page shows."""

import datetime
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from paraph.reports.summary import Load


@dataclass(frozen=True)
class Figures:
    """Of a group of items, each under the verdict that stood when it was reviewed."""

    #: Its first day, its verdict or its lowest score.
    group: Any = None
    items: int = 0
    amount: Decimal = Decimal(0)
    scored: int = 0
    mismatches: int = 0
    #: How many mismatches the budget allows among genuine items.
    budgeted: float = 0
    referred: int = 0
    referred_amount: Decimal = Decimal(0)
    #: Those that have a decision, and the referred among them.
    reviewed: int = 0
    referred_and_reviewed: int = 0
    forged: int = 0
    forged_amount: Decimal = Decimal(0)
    #: The forged items that had been a match.
    passed: int = 0
    passed_amount: Decimal = Decimal(0)


@dataclass(frozen=True)
class PassedForgery:
    item: str
    account: str | None
    serial: str | None
    date: datetime.date | None
    amount: Decimal | None
    #: Of its match.
    score: float | None
    threshold: float | None
    model_version: int
    reviewer: str
    decision_note: str


@dataclass(frozen=True)
class Override:
    """Referred items that were paid, or matches that were returned."""

    verdict: str
    decision: str
    items: int
    amount: Decimal
    #: The commonest notes, each with its number of items.
    reasons: dict[str, int]


@dataclass(frozen=True)
class VersionScores:
    model_version: int
    method: str
    items: int
    mismatches: int
    #: The scores below which a tenth, half and nine tenths of the items lie.
    low: float
    median: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Evidence:
    run: str
    command: str
    report: str
    workspace: str
    started: str
    settings: dict[str, Any]

    actions: dict[str, Load]
    decisions: dict[str, int]
    #: Of the referred items that have no decision, by action.
    unreviewed: dict[str, Load]
    total: Figures
    #: `day`, `week`, `month` or `year`.
    period: str
    by_period: list[Figures]
    by_verdict: list[Figures]
    by_score: list[Figures]
    #: The largest of them.
    passed_forgeries: list[PassedForgery]
    overrides: list[Override]
    by_model_version: list[VersionScores]
    warnings: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
