"""The rules for references that are offered at enrolment."""

import datetime
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace

from paraph.archive.accounts import AccountRule
from paraph.archive.items import Item
from paraph.enrolment.references import MARKED_FORGED, RETURNED
from paraph.enrolment.returns import Returns
from paraph.enrolment.writing import Writing
from paraph.examination import Examination
from paraph.store.scratch import Offer
from paraph.store.tables import PAID_CHEQUE, SPECIMEN, USED, Reference
from paraph.verdicts import Verdict
from paraph.workspace.signatures import ink_columns, listed_columns

#: Beside a signature of this confidence, those below it are taken for other writing.
_SURE = 0.8


@dataclass(frozen=True)
class Admission:
    rule: AccountRule
    #: A cheque dated later than this may still be disputed.
    settled: datetime.date
    #: The images that analysts have called forged.
    forged: Container[str]
    #: When the enrolment began.
    now: str

    def row(self, offer: Offer, outcome: str = USED, detail: str = "") -> Reference:
        item = offer.item
        return Reference(
            key=offer.key,
            item=item.item,
            writer=item.writer or "",
            fingerprint=offer.fingerprint,
            origin=origin_of(item),
            outcome=outcome,
            detail=detail,
            day=item.date,
            length=item.length,
            page=item.page,
            packing=item.packing,
            **listed_columns(item, self.rule),
        )

    def returned(self, offer: Offer, seen: Examination) -> Reference:
        """A return's row. Its image finds the cheque where its fields cannot."""
        return replace(self.row(offer, *RETURNED), image=seen.image, scan=self.now)

    def refusal(self, offer: Offer, returns: Returns) -> Reference | None:
        """A refusal that needs no look at the image."""
        item = offer.item
        if not (item.writer or self.rule.key(item.account or "")):
            return self.row(offer, "no writer", "It names no writer and no account.")
        if item.returned or self.row(offer) in returns:
            return self.row(offer, *RETURNED)
        if item.problem:
            return self.row(offer, Verdict.UNREADABLE, item.problem)
        if item.offset is not None and item.date is None:
            return self.row(offer, "too recent", "Its date is unknown, so it may still be disputed.")
        return self._too_recent(offer) if origin_of(item) == PAID_CHEQUE else None

    def examined(self, offer: Offer, seen: Examination, returns: Returns) -> Reference | list[Writing]:
        """The signatures on the offer's image, or its refusal."""
        if seen.problem and not seen.is_card:
            return self.row(offer, seen.problem, seen.detail)
        if seen.image in self.forged:
            return self.row(offer, *MARKED_FORGED)
        if replace(self.row(offer), image=seen.image) in returns:
            return self.row(offer, *RETURNED)
        signatures = [one for one in seen.signatures if one.confidence >= _SURE] or seen.signatures[:1]
        if signatures[0].ink.from_cheque and (too_recent := self._too_recent(offer)):
            return too_recent
        row = self.row(offer, USED, "" if seen.is_card else seen.detail)
        row = replace(row, image=seen.image, image_sha256=seen.image_sha256)
        return [
            Writing(replace(row, **ink_columns(one)), one.ink, len(signatures) == 1) for one in signatures
        ]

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
