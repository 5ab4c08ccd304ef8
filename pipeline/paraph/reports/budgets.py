"""How a report's referrals stand to its budget, and what other budgets would have given."""

from collections.abc import Sequence

from scipy.special import bdtr, bdtrc

from paraph.reports.summary import Alternative
from paraph.reports.tally import Tally
from paraph.verdicts import Band, Verdict

_SHOWN = (0.1, 0.2, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0)
#: The budgets among which the one that fills a team's capacity is sought.
TRIED = (*(n / 10 for n in range(1, 10)), *(n / 2 for n in range(2, 20)), *map(float, range(10, 51, 5)))

#: A sound calibration gives between these multiples of the budget, and forgeries add up to this share.
_LOWEST, _HIGHEST, _FORGERIES = 1 / 3, 1.5, 0.04
#: A count that chance gives more often than this is no cause for a warning.
_UNLIKELY = 0.001


def alternatives(
    tally: Tally, tried: Sequence[Band], capacity: int | None
) -> tuple[list[Alternative], float | None]:
    """The budgets to show, and the highest whose referrals the team can review."""
    every = [
        Alternative(
            band.budget, band.threshold, tally.below[band.threshold], tally.would_refer[band.threshold]
        )
        for band in tried
    ]
    fitting = max((one.budget for one in every if capacity and one.referred <= capacity), default=None)
    return [one for one in every if one.budget in (*_SHOWN, fitting)], fitting


def straying(tally: Tally) -> list[str]:
    """A warning, if the mismatches are further from the budget than chance and forgeries explain."""
    scored, mismatches = tally.scores.total(), tally.verdicts[Verdict.MISMATCH]
    if not scored:
        return []
    budget = tally.budgeted / scored
    found = (
        f"{mismatches:,} of the {scored:,} scored items ({mismatches / scored:.1%}) are mismatches, "
        f"and the budget is {100 * budget:.2g}%."
    )
    if mismatches and bdtrc(mismatches - 1, scored, _HIGHEST * budget + _FORGERIES) < _UNLIKELY:
        return [
            f"{found} Look at some of them for a changed scanner, wrong references or a wave of forgeries. "
            "If you find none of these, run `paraph calibrate WORKSPACE`."
        ]
    if bdtr(mismatches, scored, _LOWEST * budget) < _UNLIKELY:
        return [
            f"{found} So the threshold may let forgeries pass. Look for a changed scanner or wrong "
            "references. If you find neither, run `paraph calibrate WORKSPACE`."
        ]
    return []
