"""Which of many images are read, and which of a writer's signatures are kept."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from paraph.enrolment.references import MOST, NOT_NEEDED, ReferenceSet
from paraph.enrolment.writing import Writing, listed_as, numbered
from paraph.store.tables import PAID_CHEQUE, SPECIMEN, USED, Reference

Value = TypeVar("Value")
REPLACED = "replaced", "A later enrolment replaced it."


def spread_first(newest_first: Sequence[Value], count: int) -> list[Value]:
    """The same values, led by `count` that are evenly spread and include the newest."""
    total = len(newest_first)
    leading = {index * total // count for index in range(count)} if total > count else set()
    return [newest_first[index] for index in sorted(range(total), key=lambda index: index not in leading)]


def admit(own: ReferenceSet, writings: Sequence[Writing]) -> list[Reference]:
    """Add a writer's signatures as far as there is room, and return what became of each."""
    counts: Counter[str] = Counter()
    new: dict[str, Writing] = {}
    for one in sorted(writings, key=lambda one: (one.row.item, one.row.found)):
        counts[one.row.item] += 1
        item = numbered(one.row.item, counts[one.row.item])
        new[item] = replace(one, row=replace(one.row, item=item))
    for row in [row for item, row in own.used.items() if listed_as(row) in counts and item not in new]:
        own.withdraw(row.item, *REPLACED)  # its image now shows fewer

    outcomes = []
    for origin in (SPECIMEN, PAID_CHEQUE):
        held = [row for item, row in own.used.items() if row.origin == origin and item not in new]
        offered = sorted((one.row for one in new.values() if one.row.origin == origin), key=_age)
        # Specimens stay until they are replaced. Paid cheques give way to keep an even spread over time.
        order = (
            held + offered
            if origin == SPECIMEN
            else spread_first(sorted(held + offered, key=_age), MOST[origin])
        )
        room = MOST[origin]
        for row in order if offered else ():
            if room > 0:
                row = _kept(own, new[row.item]) if row.item in new else row
                room -= row.outcome == USED
            else:
                detail = f"A writer needs no more than {MOST[origin]} references of this kind."
                row = replace(row, outcome=NOT_NEEDED, detail=detail)
                if row.item in own.used:
                    own.withdraw(row.item, row.outcome, row.detail)
            outcomes += [row] if row.item in new else []
    return outcomes


def _kept(own: ReferenceSet, writing: Writing) -> Reference:
    row, known = writing.row, own.used.get(writing.row.item)
    is_stored = known and all(
        getattr(known, name) == getattr(row, name) for name in ("content", "fingerprint", "finder_version")
    )
    return row if is_stored else own.add(row, writing.ink)


def _age(row: Reference) -> tuple[int, str]:
    return -(row.day or datetime.date.min).toordinal(), row.item
