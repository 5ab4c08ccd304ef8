"""Signatures of one sitting are more alike than later ones will be."""

import datetime
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

#: Later signatures score this many deviations below many references that are all of one sitting.
_DRIFT = 0.7
_SITTING = datetime.timedelta(days=6)


def allowance(references: int, one_sitting: float) -> float:
    """In deviations. With few references, most of a later signature's difference is there at once."""
    return _DRIFT * one_sitting * (1 - 1 / references)


def one_sitting(days: Sequence[datetime.date | None], from_cheque: Sequence[bool]) -> float:
    """The share of pairs of references that may be from one sitting. Undated cheques never are."""
    pairs = combinations(zip(days, from_cheque, strict=True), 2)
    together = [
        abs(day - other) <= _SITTING if day and other else not (day or other or is_cheque or other_is_cheque)
        for (day, is_cheque), (other, other_is_cheque) in pairs
    ]
    return round(fmean(together or [True]), 3)
