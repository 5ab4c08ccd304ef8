"""The order in which referred items deserve an analyst's time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paraph.verdicts import Verdict

#: Evidence of fraud comes before a breach of the mandate, and that before items that could not be judged.
RISKIEST_FIRST = (
    Verdict.COPIED,
    Verdict.DUPLICATE,
    Verdict.MISMATCH,
    Verdict.UNSIGNED,
    Verdict.OUTSIDE_MANDATE,
    Verdict.UNKNOWN_WRITER,
    Verdict.POOR_IMAGE,
    Verdict.UNREADABLE,
)
RISK_COLUMNS = ("verdict", "score", "threshold", "amount", "item")


def ranks(referred: pa.Table) -> NDArray[np.int64]:
    """Each row's rank, from 1. Within a verdict, the score's shortfall is weighted by the amount's digits."""
    shortfall = pc.subtract(referred["threshold"], referred["score"]).fill_null(0).to_numpy().clip(min=0)
    amounts = referred["amount"].cast(pa.float64()).to_numpy()
    known = ~np.isnan(amounts)
    amounts = np.where(known, amounts, np.median(amounts[known]) if known.any() else 0)
    keys = {
        "verdict": pc.index_in(referred["verdict"], pa.array(RISKIEST_FIRST, pa.string())),
        "weight": -(1 + shortfall) * np.log10(10 + amounts),
        "score": referred["score"],
        "item": referred["item"],
    }
    order = pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys]).to_numpy()
    return np.argsort(order) + 1
