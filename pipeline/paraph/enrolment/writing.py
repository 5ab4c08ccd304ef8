"""One signature on its way to becoming a reference."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from paraph.finding.signature import Ink
from paraph.store.store import Store
from paraph.store.tables import SPECIMEN, USED, Reference

#: Parts the identifier of a writer's further signature on one image from its number.
_FURTHER = "#specimen="


@dataclass(frozen=True, eq=False)
class Writing:
    row: Reference
    ink: Ink
    #: Its image shows no other signature.
    is_alone: bool = True
    #: Numbers the hands that recur and are nobody's, within an account's or a writer's images.
    hand: int = 0

    @property
    def is_specimen(self) -> bool:
        """It is from a card or a crop that the bank gave, and not from a cheque that was merely paid."""
        return self.row.origin == SPECIMEN and not self.ink.from_cheque

    @property
    def is_refused(self) -> bool:
        return self.row.outcome != USED

    def refused(self, outcome: str, detail: str) -> Self:
        return replace(self, row=replace(self.row, outcome=outcome, detail=detail))


def stored_writings(store: Store, rows: Sequence[Reference]) -> list[Writing]:
    return [Writing(*pair) for pair in zip(rows, store.inks(rows), strict=True)]


def numbered(item: str, number: int) -> str:
    """The identifier of a writer's first or further signature on an item."""
    return item if number == 1 else f"{item}{_FURTHER}{number}"


def listed_as(row: Reference) -> str:
    """The identifier of the item that a reference was read from."""
    return row.item.partition(_FURTHER)[0]
