"""How an item stands to the documents that share its image or its cheque. No ink is compared here."""

import datetime
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from paraph.store.tables import CONFIRMED, PAID_CHEQUE, InkRow, Reference, SignatureRow


@dataclass(frozen=True)
class Arrival:
    """When an item came. A forger writes the date, so only this says which of two is the earlier."""

    #: The row under which its image and fields were first stored.
    first: SignatureRow
    #: The last commit when it was first judged. What overlapping scans had stored by then came before it.
    horizon: int

    def knows(self, row: InkRow) -> bool:
        """Whether `row` came before the item, or with it."""
        return row.scan <= self.first.scan or row.revision < self.horizon

    def follows(self, row: InkRow) -> bool:
        """Whether `row` came before the item. Within one listing, there is only the date to go by."""
        if isinstance(row, SignatureRow) and (row.scan, row.listed) == (self.first.scan, self.first.listed):
            return in_turn(row) < in_turn(self.first)
        return self.knows(row)


@dataclass(frozen=True)
class Precedents:
    arrival: Arrival
    #: The earlier item with the same image and fields, as when a file was moved or a cash letter sent again.
    resend_of: str | None
    #: A document with the same image and other fields.
    same_image: str | None
    #: The first other presentation of the same cheque that was not returned.
    duplicate_of: str | None
    #: Other images of the same cheque, on which the same writing is no copy.
    same_cheque: list[InkRow]


def precedents(
    signatures: Sequence[SignatureRow], related: Iterable[InkRow], horizon: int, forged: Container[str]
) -> Precedents:
    """Of the item with these `signatures`, among `related` stored rows. `forged` holds images."""
    page = signatures[0]
    again, same_cheque, same_image = [page], list[InkRow](), list[InkRow]()
    for row in sorted(related, key=in_turn):
        if isinstance(row, SignatureRow) and _is_same_presentation(page, row):
            again.append(row)
        elif _is_own(page, row):
            continue
        elif page.fields.are_of_same_cheque(row.fields):
            same_cheque.append(row)
        elif _is_shown_by(row, signatures) and not row.returned:
            same_image.append(row)
    first = min(again, key=lambda row: (row.scan, row.listed, in_turn(row)))
    arrival = Arrival(first, horizon if first.scan == page.scan else 0)
    rivals = [] if page.returned else _rivals(arrival, same_cheque, forged)
    return Precedents(
        arrival,
        resend_of=first.item if first.item != page.item and _is_shown_by(first, signatures) else None,
        same_image=next((row.item for row in same_image if arrival.knows(row)), None),
        duplicate_of=rivals[0].item if rivals else None,
        same_cheque=same_cheque,
    )


def in_turn(row: InkRow) -> tuple[str, datetime.date, bool, int, str]:
    """Sorts by arrival and then by date, with a return after its cheque and item 9 before item 10."""
    return row.scan, row.day or datetime.date.min, row.returned, len(row.item), row.item


def _is_same_presentation(page: SignatureRow, row: SignatureRow) -> bool:
    ours, theirs = page.fields, row.fields
    if page.returned != row.returned or ours.contradict(theirs):
        return False
    if (row.source, row.scan) == (page.source, page.scan) and row.offset != page.offset:
        return False  # one cash letter holds it twice
    pairs = (ours.serial, theirs.serial), (ours.amount, theirs.amount), (ours.date, theirs.date)
    is_same_file = (row.source, row.offset) == (page.source, page.offset)
    # Less may be said of a stored file, as `verify` often does, but nothing new.
    if not all(one == other or (one is None and is_same_file) for one, other in pairs):
        return False
    # A cheque whose image could not be read has to be sent again.
    return row.image == page.image if row.image else ours.are_of_same_cheque(theirs)


def _is_own(page: SignatureRow, row: InkRow) -> bool:
    """Whether `row` is the item as it was listed before, or a reference that was made from it."""
    if not isinstance(row, Reference):
        return row.item == page.item
    if row.origin == CONFIRMED and row.item == page.item:
        return True
    ours, theirs = page.fields, row.fields
    return (
        (row.image, theirs.serial, theirs.amount) == (page.image, ours.serial, ours.amount)
        and not (row.returned or ours.contradict(theirs, "account", "date"))
        and (page.from_cheque or row.origin in (PAID_CHEQUE, CONFIRMED))
    )


def _is_shown_by(row: InkRow, signatures: Sequence[SignatureRow]) -> bool:
    """Whether it is the same part of the same image. Each box on a card is an item of its own."""
    return bool(row.image) and any(
        one.image == row.image and (not (one.found and row.found) or one.found.iou(row.found) > 0)
        for one in signatures
    )


def _rivals(arrival: Arrival, same_cheque: list[InkRow], forged: Container[str]) -> list[InkRow]:
    """The other presentations that keep this one from being paid."""
    if earlier := _not_returned(filter(arrival.follows, same_cheque), forged):
        return earlier
    # Of two images that came together, the one with the earlier date may well be the counterfeit.
    later = (row for row in same_cheque if arrival.knows(row) and not arrival.follows(row))
    standing = _not_returned([arrival.first, *later], forged)
    return [row for row in standing if row.image != arrival.first.image] if arrival.first in standing else []


def _not_returned(rows: Iterable[InkRow], forged: Container[str]) -> list[InkRow]:
    """The presentations of one cheque that stand. Each return takes back one, but never a forged one."""
    standing: list[InkRow] = []
    met: set[tuple[object, ...]] = set()
    for row in rows:
        # An item has a row for each signature and each listing, and may be enrolled or sent again.
        names = {(row.returned, row.item), (row.returned, row.image, row.fields.date)}
        is_new, met = met.isdisjoint(names), met | names
        if is_new and not row.returned:
            standing.append(row)
        elif is_new:
            # A manifest's returned cheque with an image of its own was presented itself, and spares the rest.
            is_notice = isinstance(row, Reference) or row.offset is not None
            meant = [one for one in standing if one.image == row.image] or (standing if is_notice else [])
            if meant and meant[-1].image not in forged:
                standing.remove(meant[-1])
    return standing
