"""Finding again the references that analysts confirmed, which no list of references holds."""

from collections.abc import Mapping
from dataclasses import replace

from paraph.enrolment.references import ReferenceSet
from paraph.finding.signature import FINDER_VERSION
from paraph.runtime.decoder import examine_items
from paraph.store.keys import item_key
from paraph.store.store import Store
from paraph.store.tables import CONFIRMED, VERDICTS, Reference
from paraph.workspace.signatures import ink_columns, signature_at


def refind_confirmed(store: Store, sets: Mapping[str, ReferenceSet]) -> list[Reference]:
    """Read those of an older finder from their items' archives, and return what became of them."""
    older = [
        reference
        for own in sets.values()
        for reference in own.used.values()
        if reference.origin == CONFIRMED and reference.finder_version < FINDER_VERSION
    ]
    stored = store.current(VERDICTS, {item_key(reference.item) for reference in older})
    items = {row.item_id: row for row in stored if not row.erased}
    older = [reference for reference in older if reference.item in items]
    outcomes = []
    examined = examine_items(store, [items[one.item] for one in older], seeks_pair=lambda _: True)
    for reference, seen in zip(older, examined, strict=True):
        if seen.image != reference.image:  # the image that the analyst saw is no longer there
            continue
        own = sets[reference.writer]
        if not seen.problem and (signature := signature_at(reference.found, seen.both_readings)):
            own.add(replace(reference, detail=seen.detail, **ink_columns(signature)), signature.ink)
        elif seen.problem:
            own.withdraw(reference.item, seen.problem, seen.detail)
        else:
            own.withdraw(
                reference.item,
                "several signatures",
                "None of its signatures lies where the confirmed one did.",
            )
        outcomes.append(own.changes[reference.item][0])
    return outcomes
