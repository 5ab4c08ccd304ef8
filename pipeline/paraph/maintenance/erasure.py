"""Which stored rows a removal takes."""

import datetime
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.accounts import routing_key, same_bank
from paraph.store.keys import account_key, writer_key
from paraph.store.rows import latest
from paraph.store.store import Store
from paraph.store.tables import MANDATES, VERDICTS
from paraph.workspace.results import by_signature

Column = TypeVar("Column", pa.ChunkedArray, pc.Expression)


@dataclass(frozen=True)
class Erasure:
    """What is to go: all of `writer`, and the items dated `before` a day."""

    writer: str | None
    before: datetime.date | None
    #: The claims that no other writer can have signed under, and the accounts that they share with others.
    own: frozenset[int] = frozenset()
    shared: frozenset[int] = frozenset()
    #: The routing numbers of the writer's accounts. Other banks' accounts of the same number share the key.
    banks: Mapping[int, set[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, store: Store, writer: str | None, before: datetime.date | None) -> "Erasure":
        if writer is None:
            return cls(None, before)
        banks: dict[int, set[str]] = defaultdict(set)
        for row in sorted(store.current(MANDATES, {writer_key(writer)}), key=lambda row: not row.routing):
            routings = banks[account_key(row.account)]
            if row.routing or not (row.withdrawn and routings):  # a stated routing number replaces a blank
                routings.add(row.routing)
        others = frozenset(row.key for row in store.current(MANDATES, set(banks)) if row.writer != writer)
        return cls(writer, before, frozenset({writer_key(writer), *banks}) - others, others, dict(banks))

    def verdicts(self, stored: pa.Table) -> pc.Expression:
        """Which of these `stored` verdicts go."""
        return _certainly(self._old() | self._signed(stored)) | (
            among("claim", self.own) & ~self._at_other_banks(stored)
        )

    def history(self, stored: pa.Table) -> pa.Table:
        """The earlier verdicts that go only because their item's date or claim has since been corrected."""
        goes = self.verdicts(stored)
        told_by = ["key", "item"] if self.before else ["key", "item", "image_sha256"]
        return stored.filter(
            ~goes & ~pc.field("erased") & like(latest(VERDICTS, stored).filter(goes), *told_by)
        )

    def exceptions(self, stored: pa.Table) -> pc.Expression:
        """The verdicts that go although their claim is shared, or stay although it is the writer's own."""
        goes = self.verdicts(stored)
        return (among("claim", self.shared) & goes) | (among("claim", self.own) & ~goes)

    def inks(self, exceptions: pa.Table, told_by: str) -> pc.Expression:
        """Which signatures or features go, given the signatures of the `exceptions`.

        An item may have been scanned with several images. The column `told_by` tells them apart.
        """
        is_exception = like(exceptions, "key", "item", told_by)
        theirs = (among("key", self.shared) & is_exception) | (among("key", self.own) & ~is_exception)
        return _certainly(self._old() | theirs)

    def _signed(self, stored: pa.Table) -> pc.Expression:
        """The verdicts that take any of their item's signatures for the writer's."""
        if not self.writer:
            return pc.scalar(False)
        theirs = by_signature(stored, ["position", "segment"]).filter(pc.field("signatory") == self.writer)
        return (pc.field("signatory") == self.writer) | like(theirs, "position", "segment")

    def _at_other_banks(self, stored: pa.Table) -> pc.Expression:
        # With an unreadable digit, the cheque may well be the writer's.
        legible = [text for text in stored["routing"].drop_null().unique().to_pylist() if "*" not in text]
        elsewhere = pc.scalar(False)
        for account, routings in self.banks.items():
            foreign = [s for s in legible if not any(same_bank(routing_key(s), one) for one in routings)]
            is_foreign = pc.field("routing").isin(pa.array(foreign, pa.string()))
            elsewhere |= (pc.field("claim") == account) & is_foreign
        return elsewhere

    def _old(self) -> pc.Expression:
        return pc.field("day") < self.before if self.before else pc.scalar(False)


def among(column: str, keys: frozenset[int]) -> pc.Expression:
    return pc.field(column).isin(pa.array(sorted(keys), pa.int64()))


def like(rows: pa.Table, *columns: str) -> pc.Expression:
    """Whether a row agrees with one of `rows` in these columns: a number, and then texts."""
    wanted = _joined(*(rows[name] for name in columns)).combine_chunks().drop_null()
    return _certainly(_joined(*map(pc.field, columns)).isin(wanted))


def _joined(key: Column, *texts: Column) -> Column:
    return pc.binary_join_element_wise(key.cast(pa.string()), *texts, "\x1f")


def _certainly(condition: pc.Expression) -> pc.Expression:
    """False where a missing value leaves it open: a filter and its negation would both drop that row."""
    return pc.coalesce(condition, pc.scalar(False))
