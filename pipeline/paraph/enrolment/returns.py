"""The cheques that the bank did not pay, none of which may be a reference."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import Self

from paraph.archive.fields import Fields
from paraph.store import format1
from paraph.store.tables import Reference


class Returns:
    """One writer's. A return has another date than its cheque, and may lack its serial or its amount."""

    def __init__(self, holder: str | None) -> None:
        """`holder` is the writer's key, which stands for the account of a cheque that names none."""
        self._holder = holder
        self._rows: dict[tuple[str, Fields, str], Reference] = {}
        self._images: set[str] = set()
        self._by_number: dict[str | Decimal | None, list[Fields]] = defaultdict(list)
        self._format1: set[str] = set()

    @classmethod
    def of_all(cls, holder: str | None, several: Iterable["Returns"]) -> Self:
        together = cls(holder)
        for row in (row for one in several for row in one._rows.values()):
            together.add(row)
        return together

    def add(self, row: Reference) -> None:
        self._rows[row.item, row.fields, row.image] = row
        self._images |= {row.image} - {""}
        self._format1 |= format1.stored_digests(row)
        for number in {row.fields.serial, row.fields.amount} - {None}:
            self._by_number[number].append(row.fields)

    def knows(self, row: Reference) -> bool:
        """Whether this very return was added before."""
        return (row.item, row.fields, row.image) in self._rows

    def __contains__(self, row: Reference) -> bool:
        """Whether `row` shows a returned cheque."""
        if row.image in self._images or self._format1 & self._digests(row.fields, row):
            return True
        if stored := format1.stored_digests(row):
            return any(stored & self._digests(one.fields, row) for one in self._rows.values())
        ours = row.fields
        alike = self._by_number.get(ours.serial, []) + self._by_number.get(ours.amount, [])
        return any(not ours.contradict(theirs, "account", "routing", "serial", "amount") for theirs in alike)

    def _digests(self, fields: Fields, row: Reference) -> set[str]:
        return format1.cheque_digests(fields, fields.account or self._holder, [row.day])
