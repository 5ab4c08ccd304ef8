"""An enrolment's `index.html`: each reference's crop, and whether it was used."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from paraph.reports.rendering import render


class ShownReference(NamedTuple):
    item: str
    source: str
    writer: str | None
    used: bool
    detail: str
    #: A PNG file, or None where no signature was found.
    picture: bytes | None


def render_enrolment(
    run: str, model_version: int, counts: Mapping[str, int], references: Sequence[ShownReference]
) -> str:
    """One self-contained HTML file. `counts` is by outcome over all references, shown or not."""
    used = defaultdict(list)
    for reference in references:
        if reference.used:
            used[reference.writer].append(reference)
    return render(
        "enrolment",
        scripts=("enrolment.js",),
        run=run,
        model_version=model_version,
        counts=counts,
        total=sum(counts.values()),
        shown=len(references),
        left_out=[reference for reference in references if not reference.used],
        used=used,
    )
