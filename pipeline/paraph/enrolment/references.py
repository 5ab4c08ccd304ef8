"""One writer's references, while they are added and withdrawn."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from paraph.features.copies.compare import candidates, same_writing
from paraph.finding.signature import Ink
from paraph.store.inks import ink_arrays
from paraph.store.keys import writer_key
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import REFERENCES, USED, Reference

SPECIMEN, PAID_CHEQUE, CONFIRMED = "specimen", "paid cheque", "confirmed"
#: A writer's references, by origin. Training time and model size grow with them, and accuracy soon stops.
MOST = {SPECIMEN: 30, PAID_CHEQUE: 10, CONFIRMED: 10}
#: Outcomes with their details, for references that are either refused or withdrawn later.
MARKED_FORGED = "forged", "An analyst has marked this image as forged."
RETURNED = "returned", "The bank returned this cheque."
SEVERAL = "several signatures"


@dataclass
class ReferenceSet:
    store: Store
    used: dict[str, Reference]
    #: The `cheque` digests of all the returns that were ever offered.
    returned: set[str]
    #: The rows to store, with their ink, by item.
    changes: dict[str, tuple[Reference, Ink | None]] = field(default_factory=dict)

    def room(self, origin: str) -> int:
        return MOST[origin] - sum(reference.origin == origin for reference in self.used.values())

    def add(self, reference: Reference, ink: Ink) -> Reference:
        """Use a signature, unless it repeats one that is in use."""
        others = [other for other in self.used.values() if other.item != reference.item]
        sketches = np.frombuffer(b"".join(other.sketch for other in others), np.int8)
        sketch = np.frombuffer(reference.sketch, np.int8)
        alike = (others[index] for index in candidates(sketch, sketches.reshape(-1, len(sketch))))
        twin = next((other for other in others if other.content == reference.content), None)
        twin = twin or next((other for other in alike if same_writing(ink, self._ink(other))), None)
        if twin:
            self.used.pop(reference.item, None)
            reference = replace(
                reference, outcome="repeated", detail=f"It is the same writing as {twin.item}."
            )
        else:
            self.used[reference.item] = reference
        self.changes[reference.item] = reference, ink
        return reference

    def note_return(self, reference: Reference) -> None:
        if self.used.pop(reference.item, None) or (
            reference.cheque and reference.cheque not in self.returned
        ):
            self.changes[reference.item] = reference, None
        self.returned |= {reference.cheque} - {""}

    def withdraw(self, item: str, outcome: str, detail: str) -> None:
        self.changes[item] = replace(self.used.pop(item), outcome=outcome, detail=detail), None

    def _ink(self, reference: Reference) -> Ink:
        _, new = self.changes.get(reference.item, (None, None))
        return new or self.store.inks([reference])[0]


def reference_sets_of(store: Store, writers: Collection[str]) -> dict[str, ReferenceSet]:
    sets = {writer: ReferenceSet(store, {}, set()) for writer in sorted(writers)}
    for row in store.current(REFERENCES, set(map(writer_key, writers))):
        if row.outcome == USED:
            sets[row.writer].used[row.item] = row
        elif row.outcome == RETURNED[0] and row.cheque:
            sets[row.writer].returned.add(row.cheque)
    return sets


def write_changes(store: Store, sets: Iterable[ReferenceSet]) -> list[Segment]:
    changes = [change for own in sets for change in own.changes.values()]
    rows = [replace(reference, revision=store.snapshot.number) for reference, _ in changes]
    return store.write(REFERENCES, rows, [ink_arrays(ink) for _, ink in changes])
