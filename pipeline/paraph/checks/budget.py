"""The review budget: what share of genuine items may be referred, by amount."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from paraph.checks.amounts import band_start
from paraph.errors import ParaphError
from paraph.methods.calibration import threshold
from paraph.types import Arrays
from paraph.verdicts import DEFAULT_BUDGET, Band

MOST_BUDGET = 50.0
#: A percentage, or percentages by the amount from which each holds: `{0: 2, 5000: 10}`.
Budget = float | Mapping[Any, float]


def by_amount(budget: Budget | None, standing: Mapping[str, float] | None = None) -> dict[str, float]:
    """A checked budget, as the workspace keeps it. Below its first band, the `standing` one still holds."""
    standing = standing or {"0": DEFAULT_BUDGET}
    if budget is None:
        return dict(standing)
    given = budget if isinstance(budget, Mapping) else {0: budget}
    percentages = {Decimal(0): standing["0"]}
    for amount, percentage in given.items():
        if not 0 < percentage <= MOST_BUDGET:
            raise ParaphError(
                f"A budget is a percentage above 0 and at most {MOST_BUDGET:g}, not {percentage:g}."
            )
        percentages[band_start(amount)] = float(percentage)
    return {f"{amount:f}": percentages[amount] for amount in sorted(percentages)}


def bands(budget: Mapping[str, float], calibration: Arrays) -> list[Band]:
    return [
        Band(Decimal(amount), percentage, round(threshold(calibration, percentage), 4))
        for amount, percentage in budget.items()
    ]


def band_for(amount: Decimal | None, every: list[Band]) -> Band:
    """An item of unknown amount gets the strictest band."""
    if amount is None:
        return max(every, key=lambda band: band.budget)
    return next(band for band in reversed(every) if amount >= band.from_amount)
