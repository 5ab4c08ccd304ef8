"""The stored signatures and references that some items are compared with."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from paraph.store import format1
from paraph.store.columns import to_rows
from paraph.store.store import Store
from paraph.store.tables import CONFIRMED, REFERENCES, SIGNATURES, USED, InkRow, Reference, SignatureRow
from paraph.workspace.presentations import in_turn

#: Of the rows that share an image or a cheque, only so many of the first count, which keeps the cost linear.
_MOST_ALIKE = 64


class Enquiry(NamedTuple):
    """An item whose precedents are wanted."""

    page: SignatureRow
    #: The keys under which they may lie.
    claims: set[int]
    #: The key of its account or, without one, of its writer.
    holder: str | None


class Documents:
    """All that was ever stored under some claims. Superseded rows count, since forgers see those too."""

    def __init__(self, store: Store, claims: set[int]) -> None:
        self.signatures = store.read(SIGNATURES, claims)
        references = store.read(REFERENCES, claims)
        references = references.filter((pc.field("outcome") == USED) | pc.field("returned"))
        self._items = {*self.signatures["item"].to_pylist(), *references["item"].to_pylist()}
        # While a confirmed item is stored, it counts from its own arrival and not as a reference.
        stored, confirmed = (
            pc.binary_join_element_wise(rows["item"], rows["image"], "\x1f")
            for rows in (self.signatures, references)
        )
        is_stored = pc.and_(pc.equal(references["origin"], CONFIRMED), pc.is_in(confirmed, stored))
        self.references = references.filter(pc.invert(is_stored))

    def __contains__(self, item: str) -> bool:
        return item in self._items

    def related(self, enquiries: Sequence[Enquiry]) -> list[list[InkRow]]:
        """For each, the rows that have its image, or its serial and amount."""
        days = self._format1_days()
        names = [
            _names(page)
            | format1.cheque_digests(page.fields, holder, set().union(*(days[k] for k in claims)))
            for page, claims, holder in enquiries
        ]
        serials = {page.fields.serial for page, *_ in enquiries if page.fields.serial}
        by_name = self._named(serials.union(*names))
        related = []
        for (page, claims, holder), own in zip(enquiries, names, strict=True):
            rows = {id(row): row for key in claims for name in own for row in by_name.get((key, name), ())}
            related.append([format1.with_fields(row, page.fields, holder) for row in rows.values()])
        return related

    def _named(self, names: set[str]) -> dict[tuple[int, str], list[InkRow]]:
        texts = pa.array(names, pa.string())
        wanted = (
            pc.field("image").isin(texts) | pc.field("serial").isin(texts) | pc.field("document").isin(texts)
        )
        rows: list[InkRow] = [
            *to_rows(SignatureRow, self.signatures.filter(wanted)),
            *to_rows(Reference, self.references.filter(wanted | pc.field("cheque").isin(texts))),
        ]
        by_name = defaultdict(list)
        for row in sorted(rows, key=in_turn):
            for name in _names(row) | format1.stored_digests(row):
                by_name[row.key, name].append(row)
        return {name: alike[:_MOST_ALIKE] for name, alike in by_name.items()}

    def _format1_days(self) -> dict[int, set[datetime.date]]:
        """By claim, the days of the rows whose fields only a digest tells."""
        days = defaultdict(set)
        for rows in (self.signatures, self.references):
            older = rows.select(["key", "day", "document"]).filter(pc.field("document") != "")
            for key, day, _ in zip(*older.to_pydict().values(), strict=True):
                days[key].add(day)
        return days


def _names(row: InkRow) -> set[str]:
    serial, amount = row.fields.serial, row.fields.amount
    return {row.image, "" if serial is None or amount is None else f"{serial} for {amount:.2f}"} - {""}
