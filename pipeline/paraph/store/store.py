"""Reading and writing the segments of one snapshot."""

import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xxhash
from cachetools import LRUCache

from paraph.errors import Damaged, ParaphError
from paraph.finding.signature import Ink
from paraph.places import Place
from paraph.store import format1
from paraph.store.arrays import pack, unpack
from paraph.store.columns import constant_column, default_of, to_columns, to_rows
from paraph.store.inks import ink_of
from paraph.store.keys import ALL_KEYS, Where
from paraph.store.log import Log, Snapshot
from paraph.store.rows import AnyRow, Row, Table, latest
from paraph.store.segments import SCRATCH, SEGMENTS, Segment, may_hold
from paraph.store.tables import BASES, TABLES, InkRow
from paraph.types import Arrays

ROWS, ARRAYS = ".parquet", ".zarr.zip"
_UNSTORED = ["segment", "position"]
#: NFS goes on denying a new file for up to a minute, by default.
_LAG_SECONDS, _POLL_SECONDS = 120.0, 0.5

# Segments never change and their names are never reused, so nothing here goes stale.
_recent: LRUCache[Place, Any] = LRUCache(64 << 20, getsizeof=lambda kept: kept.nbytes)
_snapshots: LRUCache[Place, Snapshot] = LRUCache(4)
_lock = threading.Lock()


@dataclass(frozen=True)
class Store:
    place: Place
    snapshot: Snapshot
    #: The run in whose name segments are written.
    run: str = ""

    @classmethod
    def open(cls, place: Place) -> "Store":
        """The workspace at its newest commit."""
        if not (snapshot := _refreshed(place)).number:
            raise ParaphError(f"There is no workspace at {place}. `paraph enrol` makes one.")
        return cls(place, snapshot)

    @classmethod
    def for_task(cls, place: Place, run: str, commit: int) -> "Store":
        """The workspace at the run's `commit` or a later one. From an earlier one, work would seem undone."""
        deadline = time.monotonic() + _LAG_SECONDS
        with _lock:
            snapshot = _snapshots.get(place, Snapshot())
        for look in count():
            if snapshot.number >= commit and f"run/{run}" in snapshot.facts:
                break
            if time.monotonic() > deadline:
                raise ParaphError(f"It does not see commit {commit} in {place}. Is that storage shared?")
            time.sleep(_POLL_SECONDS if look else 0)
            with suppress(Damaged):  # a commit may show before the one that it follows
                snapshot = _refreshed(place)
        return cls(place, snapshot, run)

    @property
    def scratch(self) -> Place:
        """The run's folder for what it needs no longer than it lasts."""
        return self.place / f"{SCRATCH}/{self.run}"

    def including(self, segments: Sequence[Segment]) -> "Store":
        """This store as it would be with `segments` committed."""
        return replace(
            self, snapshot=replace(self.snapshot, segments=self.snapshot.segments.changed(segments))
        )

    def segments(self, table: Table[Any], where: Where = ALL_KEYS, tag: str | None = None) -> list[Segment]:
        return self.snapshot.segments.holding(table.name, where, tag)

    def fingerprint(self, table: Table[Any], tag: str | None = None) -> str:
        """A key for what is worked out from these segments alone."""
        return self.snapshot.segments.fingerprint(table.name, tag)

    def read(
        self,
        table: Table[Any],
        where: Where = ALL_KEYS,
        *,
        tag: str | None = None,
        among: Sequence[Segment] | None = None,
        columns: Sequence[str] | None = None,
    ) -> pa.Table:
        """All rows with these keys, superseded ones too, from the committed segments or those `among`."""
        if among is None:
            segments = self.segments(table, where, tag)
        else:
            first, last = np.array([(s.first_key, s.last_key) for s in among], np.int64).reshape(-1, 2).T
            segments = list(compress(among, may_hold(first, last, where)))
        wanted = pa.array(sorted(where), pa.int64()) if isinstance(where, set) else None
        names = list(dict.fromkeys(["key", *(columns or table.schema.names)]))

        def part(segment: Segment) -> pa.Table:
            if isinstance(where, range):
                rows = self._rows(segment, table, names)
                first, last = np.searchsorted(rows["key"].to_numpy(), [where.start, where.stop])
                return rows.slice(first, last - first)
            kept_as = self.place / " ".join([segment.name, *(columns or ())])
            rows = _remembered(kept_as, lambda: self._rows(segment, table, names))
            return rows.filter(pc.is_in(rows["key"], wanted))

        parts = self.place.side_by_side(part, segments)
        return pa.concat_tables(parts) if parts else table.schema.empty_table().select(names)

    def current(self, table: Table[AnyRow], where: Where = ALL_KEYS, tag: str | None = None) -> list[AnyRow]:
        """The rows with these keys that nothing supersedes."""
        return to_rows(table.row, latest(table, self.read(table, where, tag=tag)))

    def batch(self, table: Table[AnyRow], *segments: Segment) -> list[AnyRow]:
        """Every row of these segments."""
        return to_rows(table.row, self.read(table, among=segments))

    def records(self, rows: Sequence[Row]) -> list[Arrays]:
        """The arrays of rows that were read from this store."""
        return self.records_at([(row.segment, row.position) for row in rows])

    def records_at(self, addresses: Sequence[tuple[str, int]], among: Sequence[Segment] = ()) -> list[Arrays]:
        """The arrays at these names and positions, in the committed segments or those `among`."""
        positions = defaultdict(list)
        for name, position in addresses:
            positions[name].append(position)
        segments = {segment.name: segment for segment in among} or self.snapshot.segments.named(positions)

        def part(name: str) -> dict[int, Arrays]:
            zipped = _remembered(
                self.place / (name + ARRAYS), lambda: memoryview(self.fetch(segments[name], ARRAYS))
            )
            records = unpack(zipped.obj, positions[name])
            if (segments[name].format, segments[name].table) == (1, BASES.name):
                records = list(map(format1.upgraded_basis, records))
            return dict(zip(positions[name], records, strict=True))

        found = dict(zip(positions, self.place.side_by_side(part, list(positions)), strict=True))
        return [found[name][position] for name, position in addresses]

    def inks(self, rows: Sequence[InkRow]) -> list[Ink]:
        return [ink_of(record) for record in self.records(rows)]

    def write(
        self,
        table: Table[AnyRow],
        rows: Sequence[AnyRow] | pa.Table,
        records: Sequence[Arrays] | None = None,
        *,
        tag: str = "",
        scratch: bool = False,
    ) -> list[Segment]:
        """Write one segment, or none for no rows. Scratch passes work between the stages of one run."""
        if not len(rows):
            return []
        columns = rows if isinstance(rows, pa.Table) else to_columns(table.row, rows)
        keys = columns["key"].to_numpy()
        order = np.argsort(keys, kind="stable")
        parquet = pa.BufferOutputStream()
        stored = columns.drop_columns(_UNSTORED).take(order)
        pq.write_table(stored, parquet, compression="zstd", write_statistics=False, store_schema=False)
        files = {ROWS: parquet.getvalue().to_pybytes()}
        if records is not None:
            files[ARRAYS] = pack([records[index] for index in order])
        folder = SCRATCH if scratch or table.name not in TABLES else f"{SEGMENTS}/{table.name}"
        name = f"{folder}/{self.run}/{uuid.uuid4().hex[:16]}"
        self.place.side_by_side(
            lambda suffix: (self.place / (name + suffix)).write(files[suffix]), list(files)
        )
        checksums = {suffix: xxhash.xxh3_64_hexdigest(data) for suffix, data in files.items()}
        size = sum(map(len, files.values()))
        return [Segment(name, table.name, tag, len(keys), int(keys.min()), int(keys.max()), size, checksums)]

    def fetch(self, segment: Segment, suffix: str) -> bytes:
        """One file of a segment, exactly as it was written."""
        place = self.place / (segment.name + suffix)
        try:
            data = place.read()
        except FileNotFoundError:
            raise Damaged(f"{place} is missing.") from None
        if xxhash.xxh3_64_hexdigest(data) != segment.checksums[suffix]:
            raise Damaged(f"{place} is damaged.")
        return data

    def _rows(self, segment: Segment, table: Table[Any], names: Sequence[str] | None = None) -> pa.Table:
        """The columns as they are declared today, whatever the segment was written with."""
        names = names or table.schema.names
        renamed, constants = (format1.COLUMNS, format1.CONSTANTS) if segment.format == 1 else ({}, {})
        file = pq.ParquetFile(pa.BufferReader(self.fetch(segment, ROWS)))
        stored = file.read([renamed.get(name, name) for name in names], use_threads=False)
        columns = dict(zip(stored.column_names, stored.columns, strict=True))
        columns["position"] = pa.array(np.arange(segment.rows))
        constants = constants | {"segment": segment.name}

        def column(name: str) -> Any:
            if (found := columns.get(renamed.get(name, name))) is not None:
                return found
            value = constants.get(name, default_of(table.row, name))
            return constant_column(table.row, name, value, segment.rows)

        return pa.table(list(map(column, names)), names)


def _refreshed(place: Place) -> Snapshot:
    with _lock:
        snapshot = _snapshots[place] = Log(place).latest(_snapshots.get(place))
    return snapshot


def _remembered(name: Place, load: Callable[[], Any]) -> Any:
    with _lock:
        kept = _recent.get(name)
    if kept is None:
        kept = load()
        if kept.nbytes < _recent.maxsize:
            with _lock:
                _recent[name] = kept
    return kept
