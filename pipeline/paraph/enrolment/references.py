"""Which of the signatures on offer become a writer's references."""

import datetime
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from paraph.archive.accounts import AccountRule
from paraph.examination import Examination
from paraph.features.copies.compare import candidates, same_writing
from paraph.finding.signature import Ink
from paraph.store.keys import writer_key
from paraph.store.store import Store
from paraph.store.tables import REFERENCES, Entry, Reference
from paraph.workspace.mandates import cheque_digest
from paraph.workspace.writers import USED

SPECIMEN, PAID_CHEQUE, CONFIRMED = "specimen", "paid cheque", "confirmed"
#: A writer's references, by origin. Training time and model size grow with them, and accuracy soon stops.
MOST = {SPECIMEN: 30, PAID_CHEQUE: 10, CONFIRMED: 10}
#: Outcomes with their details, for references that are either refused or withdrawn later.
MARKED_FORGED = "forged", "An analyst has marked this image as forged."
RETURNED = "returned", "The bank returned this cheque."


@dataclass
class ReferenceSet:
    """One writer's references while they are being changed."""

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
    reference_sets = {writer: ReferenceSet(store, {}, set()) for writer in sorted(writers)}
    for row in store.current(REFERENCES, set(map(writer_key, writers))):
        if row.outcome == USED:
            reference_sets[row.writer].used[row.item] = row
        elif row.outcome == RETURNED[0] and row.cheque:
            reference_sets[row.writer].returned.add(row.cheque)
    return reference_sets


@dataclass(frozen=True)
class Admission:
    """The rules for references that are offered at enrolment."""

    rule: AccountRule
    #: A cheque dated later than this may still be disputed.
    settled: datetime.date
    #: The images that analysts have called forged.
    forged: frozenset[str]

    def row(self, offer: Entry, outcome: str = USED, detail: str = "") -> Reference:
        return Reference(
            key=offer.key,
            item=offer.item,
            writer=offer.writer or "",
            source=offer.source,
            fingerprint=offer.fingerprint,
            origin=origin_of(offer),
            outcome=outcome,
            detail=detail,
            day=offer.date,
            document=cheque_digest(offer, self.rule, dated=True),
            cheque=self.cheque(offer),
        )

    def cheque(self, offer: Entry) -> str:
        """What a cheque shares with its return, which has another date and may lack a serial."""
        return cheque_digest(replace(offer, serial=offer.serial or "none"), self.rule, dated=False)

    def refusal(self, offer: Entry, returned: set[str]) -> Reference | None:
        """A refusal that needs no look at the image."""
        if not offer.writer:
            return self.row(offer, "no writer", offer.detail or "It names no writer and no account.")
        if offer.returned or self.cheque(offer) in returned:
            return self.row(offer, *RETURNED)
        if offer.offset is not None and offer.date is None:
            return self.row(offer, "too recent", "Its date is unknown, so it may still be disputed.")
        return self._too_recent(offer) if origin_of(offer) == PAID_CHEQUE else None

    def examined(self, offer: Entry, seen: Examination) -> Reference:
        if seen.ink is None:
            return self.row(offer, seen.problem or "unsigned", seen.detail)
        if seen.image in self.forged:
            return self.row(offer, *MARKED_FORGED)
        examined = replace(self.row(offer), image=seen.image, content=seen.content, sketch=seen.sketch)
        return (seen.ink.from_cheque and self._too_recent(offer)) or replace(examined, found=seen.found)

    def _too_recent(self, offer: Entry) -> Reference | None:
        if offer.date is None or offer.date <= self.settled:
            return None
        return self.row(offer, "too recent", f"Cheques dated after {self.settled} may still be disputed.")


def origin_of(offer: Entry) -> str:
    is_cheque = offer.offset is not None or offer.amount is not None or offer.serial is not None
    return PAID_CHEQUE if is_cheque else SPECIMEN


def best_first(offers: Sequence[Entry]) -> list[Entry]:
    """Signatures drift, so the most recent come first."""
    return sorted(offers, key=lambda offer: (-(offer.date or datetime.date.min).toordinal(), offer.item))
