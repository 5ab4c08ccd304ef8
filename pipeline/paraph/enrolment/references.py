"""One writer's references, while they are added and withdrawn."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from paraph.enrolment.returns import Returns
from paraph.features.copies.compare import candidates, same_writing
from paraph.finding.signature import Ink
from paraph.store.columns import to_rows
from paraph.store.inks import ink_arrays
from paraph.store.keys import writer_key
from paraph.store.rows import latest
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import CONFIRMED, PAID_CHEQUE, REFERENCES, SPECIMEN, USED, Reference
from paraph.store.versions import Settings

#: A writer's references, by origin. Training time and model size grow with them, and accuracy soon stops.
MOST = {SPECIMEN: 30, PAID_CHEQUE: 10, CONFIRMED: 10}
#: Outcomes with their details, for references that are either refused or withdrawn later.
MARKED_FORGED = "forged", "An analyst has marked this image as forged."
RETURNED = "returned", "The bank returned this cheque."
REPEATED, NOT_NEEDED = "repeated", "not needed"
#: The outcomes of rows in which nothing is wrong. Only these grant or change a mandate.
ACCEPTED = (USED, REPEATED, NOT_NEEDED)


@dataclass
class ReferenceSet:
    store: Store
    used: dict[str, Reference]
    #: All that were ever offered.
    returns: Returns
    #: The images that are recorded here as marked forged.
    forged: set[str] = field(default_factory=set)
    #: The rows to store, with their ink, by item.
    changes: dict[str, tuple[Reference, Ink | None]] = field(default_factory=dict)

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
            reference = replace(reference, outcome=REPEATED, detail=f"It is the same writing as {twin.item}.")
        else:
            self.used[reference.item] = reference
        self.changes[reference.item] = reference, ink
        return reference

    def note_return(self, row: Reference) -> None:
        """Remember a returned cheque, and withdraw the references that show it."""
        is_listed_anew = self.used.pop(row.item, None)
        if is_listed_anew or not self.returns.knows(row):
            self.changes[row.item] = row, None
        self.returns.add(row)
        for item in [item for item, reference in self.used.items() if reference in self.returns]:
            self.withdraw(item, *RETURNED)

    def note_forged(self, row: Reference) -> None:
        """Record a forged image here too, so that the mark outlives damage to the decisions."""
        if row.image not in self.forged and row.item not in self.used:
            self.changes.setdefault(row.item, (row, None))

    def withdraw(self, item: str, outcome: str, detail: str) -> None:
        self.changes[item] = replace(self.used.pop(item), outcome=outcome, detail=detail), None

    def restore(self, outcome: str) -> None:
        """Undo the withdrawals with this outcome that are not stored yet."""
        for item in [item for item, (row, _) in self.changes.items() if row.outcome == outcome]:
            self.used[item] = replace(self.changes.pop(item)[0], outcome=USED)

    def _ink(self, reference: Reference) -> Ink:
        _, new = self.changes.get(reference.item, (None, None))
        return new or self.store.inks([reference])[0]


def reference_sets_of(store: Store, writers: Collection[str]) -> dict[str, ReferenceSet]:
    rule, rows = Settings.of(store.snapshot).accounts, store.read(REFERENCES, set(map(writer_key, writers)))
    sets = {writer: ReferenceSet(store, {}, Returns(rule.key(writer))) for writer in sorted(writers)}
    for row in to_rows(Reference, latest(REFERENCES, rows)):
        if row.outcome == USED:
            sets[row.writer].used[row.item] = row
        elif row.outcome == MARKED_FORGED[0]:
            sets[row.writer].forged.add(row.image)
    # A return still counts once a later list has used its identifier again.
    for row in to_rows(Reference, rows.filter(pc.field("outcome") == RETURNED[0])):
        sets[row.writer].returns.add(row)
    return sets


def write_changes(store: Store, sets: Iterable[ReferenceSet]) -> list[Segment]:
    changes = [change for own in sets for change in own.changes.values()]
    rows = [replace(reference, revision=store.snapshot.number) for reference, _ in changes]
    return store.write(REFERENCES, rows, [ink_arrays(ink) for _, ink in changes])
