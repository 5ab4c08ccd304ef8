"""The rules for references that are offered at enrolment."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, replace

from paraph.archive.accounts import AccountRule
from paraph.archive.items import Item
from paraph.enrolment.references import MARKED_FORGED, PAID_CHEQUE, RETURNED, SEVERAL, SPECIMEN
from paraph.examination import Examination
from paraph.finding.signature import Ink
from paraph.store.scratch import Offer
from paraph.store.tables import USED, Reference
from paraph.workspace.mandates import cheque_digest
from paraph.workspace.signatures import ink_columns

#: Beside a signature of this confidence, those below it are taken for other writing.
SURE = 0.7


@dataclass(frozen=True)
class Admission:
    rule: AccountRule
    #: A cheque dated later than this may still be disputed.
    settled: datetime.date
    #: The images that analysts have called forged.
    forged: frozenset[str]

    def row(self, offer: Offer, outcome: str = USED, detail: str = "") -> Reference:
        item = offer.item
        return Reference(
            key=offer.key,
            item=item.item,
            writer=item.writer or "",
            source=item.source,
            fingerprint=offer.fingerprint,
            origin=origin_of(item),
            outcome=outcome,
            detail=detail,
            day=item.date,
            document=cheque_digest(item, self.rule, dated=True),
            cheque=self.cheque(item),
        )

    def cheque(self, item: Item) -> str:
        """What a cheque shares with its return, which has another date and may lack a serial."""
        return cheque_digest(item._replace(serial=item.serial or "none"), self.rule, dated=False)

    def refusal(self, offer: Offer, returned: set[str]) -> Reference | None:
        """A refusal that needs no look at the image."""
        item = offer.item
        if not item.writer:
            return self.row(offer, "no writer", offer.doubt or "It names no writer and no account.")
        if item.returned or self.cheque(item) in returned:
            return self.row(offer, *RETURNED)
        if item.offset is not None and item.date is None:
            return self.row(offer, "too recent", "Its date is unknown, so it may still be disputed.")
        return self._too_recent(offer) if origin_of(item) == PAID_CHEQUE else None

    def examined(self, offer: Offer, seen: Examination) -> tuple[Reference, Ink | None]:
        """The offer's row and, unless it is refused, its ink."""
        if seen.problem:
            return self.row(offer, seen.problem, seen.detail), None
        if seen.image in self.forged:
            return self.row(offer, *MARKED_FORGED), None
        signature, *others = [one for one in seen.signatures if one.confidence >= SURE] or seen.signatures
        if others:
            advice = f"The image shows {1 + len(others)} signatures. Give a box around each of this writer's."
            return self.row(offer, SEVERAL, advice), None
        if signature.ink.from_cheque and (too_recent := self._too_recent(offer)):
            return too_recent, None
        row = replace(self.row(offer, USED, seen.detail), image=seen.image, **ink_columns(signature))
        return row, signature.ink

    def _too_recent(self, offer: Offer) -> Reference | None:
        if offer.item.date is None or offer.item.date <= self.settled:
            return None
        return self.row(offer, "too recent", f"Cheques dated after {self.settled} may still be disputed.")


def origin_of(item: Item) -> str:
    is_cheque = item.offset is not None or item.amount is not None or item.serial is not None
    return PAID_CHEQUE if is_cheque else SPECIMEN


def best_first(offers: Iterable[Offer]) -> list[Offer]:
    """Signatures drift, so the most recent come first."""
    return sorted(offers, key=lambda one: (-(one.item.date or datetime.date.min).toordinal(), one.item_id))
