"""In a script that the cohort lacks, any stranger's signature looks much like a writer's few references."""

from collections.abc import Sequence

import numpy as np

from paraph.features.fused.extract import is_crop
from paraph.types import Arrays

#: References in a known script are no more novel than this, with a real cohort and with a generated one.
_KNOWN = 1.38, 1.3
#: What each further unit of novelty costs a lone reference, and the most that it can.
_COST, _MOST = 15.0, 2.0


def gather(writers: Sequence[Sequence[Arrays]]) -> Arrays:
    """From each cohort writer's references. Generated ones are the crops that come without their grain."""
    generated = np.mean([is_crop(own[0]) and not len(own[0]["pen"]) for own in writers])
    return {"known_novelty": np.array([np.interp(generated, (0, 1), _KNOWN)])}


def penalty(cohort: Arrays, novelty: float, references: int) -> float:
    return float(np.clip(_COST * (novelty - cohort["known_novelty"][0]), 0, _MOST)) / references
