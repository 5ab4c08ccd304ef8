"""Find references that were filed under the wrong writer."""

from collections.abc import Sequence

import numpy as np

from paraph.methods.base import Method, Specimen
from paraph.methods.calibration import deviations, strangers_level
from paraph.types import Arrays

#: With fewer references there is no majority to tell which one is the stray.
_LEAST_REFERENCES = 3
#: A reference is tried if its outline is less like the others' than this share of what is usual among them.
_SUSPICIOUS = 0.6
#: It is a stray if it then scores this share of the way from genuine signatures down to strangers',
_ESTRANGED = 0.75
#: and at least this many standard deviations down.
_CLEARLY = 4.0


def strays(
    method: Method,
    cohort: Arrays,
    calibration: Arrays,
    specimens: Sequence[Specimen],
    cohort_index: int | None,
) -> list[int]:
    """The indices of the references that are clearly in another hand than the writer's others.

    They are always a minority. Most writers have no suspect, and then nothing is trained.
    """
    if len(specimens) < _LEAST_REFERENCES:
        return []
    outlines = np.array([method.outline(cohort, views[0]) for views in specimens], np.float64)
    cosines = np.sort(outlines @ outlines.T, axis=1)[:, :-1]
    # The likeness that a reference reaches with half of the writer's others, which a few strays cannot lend.
    support = cosines[:, -(len(specimens) // 2)]
    lowest = np.argsort(support, kind="stable")[: (len(specimens) - 1) // 2]
    suspects = sorted(int(index) for index in lowest if support[index] < _SUSPICIOUS * np.median(support))
    if not suspects:
        return []

    trusted = [views for index, views in enumerate(specimens) if index not in suspects]
    raw = method.score(
        cohort, method.train(cohort, trusted, cohort_index), [specimens[i][0] for i in suspects]
    )
    scores = deviations(calibration, raw, len(trusted), np.zeros(len(raw), bool))
    limit = min(_ESTRANGED * strangers_level(calibration, len(trusted)), -_CLEARLY)
    return [index for index, score in zip(suspects, scores, strict=True) if score < limit]
