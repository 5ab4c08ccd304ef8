"""What all tables share. Rows are never changed: a later one supersedes an earlier."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from paraph.store.columns import schema_of


@dataclass(frozen=True, kw_only=True)
class Row:
    #: What the table is sorted and shared out by. Each kind of row says what it is the key of.
    key: int = 0
    #: The last commit that the row's author had seen: a clock that all machines agree on.
    revision: int = 0
    #: Where the row was read, which is also where its arrays lie. These two are not stored.
    segment: str = ""
    position: int = 0


AnyRow = TypeVar("AnyRow", bound=Row)


@dataclass(frozen=True)
class Table(Generic[AnyRow]):
    name: str
    row: type[AnyRow]
    #: The rows that one task handles at ease, and that compaction aims at.
    full: int
    #: Of the rows that agree in these columns, the last by `order` is the current one.
    identity: tuple[str, ...]
    order: tuple[str, ...] = ("revision",)

    @property
    def schema(self) -> pa.Schema:
        return schema_of(cast(Any, self.row))


def oldest_first(table: Table[Any], rows: pa.Table) -> pa.Table:
    return rows.sort_by([(name, "ascending") for name in table.order])


def latest(table: Table[Any], rows: pa.Table) -> pa.Table:
    """Those of `rows` that no other supersedes, in order of key."""
    if len(rows) < 2:
        return rows
    identity = ("key", *table.identity)
    order = pc.sort_indices(rows, [(name, "ascending") for name in (*identity, *table.order)])
    last = np.zeros(len(rows), bool)
    last[-1] = True
    for name in identity:
        column = rows[name].take(order)
        last[:-1] |= pc.not_equal(column[:-1], column[1:]).to_numpy()
    return rows.take(order.filter(last))
