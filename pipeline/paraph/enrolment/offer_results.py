"""What became of each offered signature, on its way to the enrolment's report."""

from collections.abc import Sequence
from dataclasses import fields

from paraph.enrolment.writing import Writing
from paraph.reports.queue.pictures import Drawing
from paraph.store.scratch import OFFER_RESULTS, OfferResult
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import Reference


def write_offer_results(store: Store, outcomes: Sequence[Reference | Writing]) -> list[Segment]:
    return store.write(OFFER_RESULTS, list(map(_result, outcomes)))


def _result(one: Reference | Writing) -> OfferResult:
    row = one.row if isinstance(one, Writing) else one
    columns = {
        column.name: getattr(row, column.name) for column in fields(Reference) if column.name != "sketch"
    }
    if isinstance(one, Writing):  # it was refused, so its ink is stored nowhere
        columns |= {"hand": one.hand, "picture": Drawing(one.ink).picture}
    return OfferResult(**columns)
