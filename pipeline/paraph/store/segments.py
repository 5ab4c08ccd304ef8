"""Segments, and the catalogue of those that a workspace holds."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paraph.store.columns import schema_of, to_columns, to_rows
from paraph.store.keys import ALL_KEYS, Where, digest

#: The format that is written. All earlier ones are read.
FORMAT = 2
SEGMENTS, SCRATCH = "segments", "scratch"
_AT_ONCE = 4096


@dataclass(frozen=True, slots=True)
class Segment:
    """Immutable files that one task wrote: rows in Parquet and, for some tables, their arrays in Zarr."""

    #: The files' path within the workspace, less their suffix.
    name: str
    table: str
    tag: str
    rows: int
    first_key: int
    last_key: int
    size: int
    #: By suffix.
    checksums: dict[str, str]
    format: int = FORMAT

    @property
    def run(self) -> str:
        return self.name.split("/")[-2]

    @property
    def is_scratch(self) -> bool:
        return self.name.startswith(SCRATCH)


@dataclass(frozen=True)
class Catalogue:
    """Every process holds one, and it may list a million segments. So it is columns, not objects."""

    columns: pa.Table = field(default_factory=lambda: schema_of(Segment).empty_table())

    def __iter__(self) -> Iterator[Segment]:
        for start in range(0, len(self.columns), _AT_ONCE):
            yield from to_rows(Segment, self.columns[start : start + _AT_ONCE])

    def changed(self, add: Sequence[Segment], drop: Collection[str] = ()) -> "Catalogue":
        """With `add` at its end, and then without the names in `drop`."""
        if not (add or drop):
            return self
        kept = self.columns.filter(pc.invert(self._is_among([segment.name for segment in add])))
        every = Catalogue(pa.concat_tables([kept, to_columns(Segment, add)]).combine_chunks())
        return Catalogue(every.columns.filter(pc.invert(every._is_among(drop)))) if drop else every

    def holding(self, table: str, where: Where = ALL_KEYS, tag: str | None = None) -> list[Segment]:
        """The segments of `table` that may hold these keys."""
        indices, first, last = self._shelf(table, tag)
        near = indices[may_hold(first, last, where)]
        return to_rows(Segment, self.columns.take(near)) if len(near) else []

    def named(self, names: Collection[str]) -> dict[str, Segment]:
        return {one.name: one for one in to_rows(Segment, self.columns.filter(self._is_among(names)))}

    def fingerprint(self, table: str, tag: str | None = None) -> str:
        """Changes when these segments do."""
        names = self.columns["name"].take(self._shelf(table, tag)[0])
        return digest(" ".join(names.to_pylist()))

    def totals(self, table: str) -> tuple[int, int, int]:
        """How many segments, rows and bytes `table` has."""
        indices = self._shelf(table, None)[0]
        rows, size = (int(self.columns[name].to_numpy()[indices].sum()) for name in ("rows", "size"))
        return len(indices), rows, size

    def _is_among(self, names: Collection[str]) -> pa.ChunkedArray:
        return pc.is_in(self.columns["name"], pa.array(list(names), pa.string()))

    def _shelf(self, table: str, tag: str | None) -> NDArray[np.int64]:
        """(3, segments): their places in the catalogue, and their first and last keys."""
        if (table, tag) not in self._shelves:
            wanted = pc.equal(self.columns["table"], table)
            if tag is not None:
                wanted = pc.and_(wanted, pc.equal(self.columns["tag"], tag))
            indices = np.flatnonzero(wanted.to_numpy())
            keys = (self.columns[name].to_numpy()[indices] for name in ("first_key", "last_key"))
            self._shelves[table, tag] = np.array([indices, *keys], np.int64)
        return self._shelves[table, tag]

    @cached_property
    def _shelves(self) -> dict[tuple[str, str | None], NDArray[np.int64]]:
        return {}


def rows_in(segments: Sequence[Segment]) -> int:
    return sum(segment.rows for segment in segments)


def one_by_one(segments: Sequence[Segment]) -> list[list[Segment]]:
    """To be read in turn. Without any there is still one empty read, which gives the columns."""
    return [[segment] for segment in segments] or [[]]


def may_hold(first: NDArray[np.int64], last: NDArray[np.int64], where: Where) -> NDArray[np.bool_]:
    """Which of the spans from `first` to `last` meet these keys."""
    if isinstance(where, range):
        return (first < where.stop) & (last >= where.start)
    keys = np.array([*sorted(where), ALL_KEYS.stop])
    return np.asarray(keys[np.searchsorted(keys, first)] <= last)
