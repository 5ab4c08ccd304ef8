"""The order in which referred items deserve an analyst's time: by the loss to expect if they were paid."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paraph.verdicts import Verdict

#: The chance that paying an item loses its amount. These are judgements, and were fitted on no data.
CHANCE_OF_LOSS = {
    Verdict.UNSIGNED: 0.9,
    Verdict.COPIED: 0.6,
    Verdict.DUPLICATE: 0.6,
    Verdict.OUTSIDE_MANDATE: 0.5,
    Verdict.MISMATCH: 0.05,
    Verdict.UNKNOWN_WRITER: 0.05,
    Verdict.POOR_IMAGE: 0.03,
    Verdict.UNREADABLE: 0.03,
}
#: That of a mismatch holds at the threshold. Each unit of score below it multiplies the odds by this.
_ODDS_A_UNIT = 4.5
#: Past this shortfall the chance is all but 1.
_FURTHEST = 20
RISK_COLUMNS = ("verdict", "score", "threshold", "amount", "item")


def ranks(referred: pa.Table) -> NDArray[np.int64]:
    """Each row's rank, from 1. A missing amount counts as the median."""
    verdicts = pc.index_in(referred["verdict"], pa.array(CHANCE_OF_LOSS, pa.string())).to_numpy()
    chances = np.array(list(CHANCE_OF_LOSS.values()))[verdicts]
    shortfall = pc.subtract(referred["threshold"], referred["score"]).fill_null(0).to_numpy()
    odds = chances / (1 - chances) * _ODDS_A_UNIT ** shortfall.clip(0, _FURTHEST)
    chances = odds / (1 + odds)
    amounts = referred["amount"].cast(pa.float64()).to_numpy()
    known = ~np.isnan(amounts)
    amounts = np.where(known, amounts, np.median(amounts[known]) if known.any() else 0)
    keys = {
        "loss": -chances * amounts,
        "chance": -chances,
        "score": referred["score"],
        "item": referred["item"],
    }
    order = pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys]).to_numpy()
    return np.argsort(order) + 1
