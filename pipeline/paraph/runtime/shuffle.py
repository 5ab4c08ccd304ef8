"""Bringing rows of like keys together, in tasks of bounded size that read whole files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from paraph.runtime.session import Session
from paraph.store.keys import ALL_KEYS, spans
from paraph.store.rows import Table
from paraph.store.scratch import table_of
from paraph.store.segments import Segment, rows_in
from paraph.store.store import ARRAYS, Store

#: One pass cuts a segment into at most this many. Two passes make a thousand parts, three make 32,000.
_FAN_OUT = 32


class Part(NamedTuple):
    """A span of keys, and for each input the segments that hold its rows."""

    span: range
    inputs: list[list[Segment]]

    @property
    def segments(self) -> list[Segment]:
        return [segment for segments in self.inputs for segment in segments]


def align(session: Session, rows_in_each: int, *inputs: Sequence[Segment]) -> list[Part]:
    """Share the inputs out over the same spans, so that tasks can join them."""
    every = spans(max(map(rows_in, inputs)), rows_in_each)
    parts = [Part(span, [[] for _ in inputs]) for span in every]
    width = len(every[0])
    for index, segments in enumerate(inputs):
        for segment in _spread(session, segments, width):
            for part in parts[segment.first_key // width : segment.last_key // width + 1]:
                part.inputs[index].append(segment)
    return parts


def merge(session: Session, table: Table[Any], segments: Sequence[Segment]) -> list[Segment]:
    """The same rows and arrays in few, narrow segments, ready to commit."""
    parts = align(session, table.full, segments)
    work = [(part.span, pack) for part in parts for pack in packs(part.segments, 2 * table.full)]
    return session.segments("merge-segments", _merge, work)


def batches(
    session: Session, table: Table[Any], segments: Sequence[Segment], size: int, *, whole_keys: bool = False
) -> list[Segment]:
    """Scratch segments of `size` rows or, with `whole_keys`, of all the rows of `size` keys."""
    parts = [part for part in align(session, max(table.full, 50_000), segments) if part.segments]
    return session.segments("plan-batches", _cut, parts, size, whole_keys)


def packs(segments: Sequence[Segment], rows: int) -> Iterator[list[Segment]]:
    """Neighbouring segments, in groups of at most `rows` rows or else one alone."""
    pack: list[Segment] = []
    room = rows
    for segment in segments:
        if pack and segment.rows > room:
            yield pack
            pack, room = [], rows
        pack.append(segment)
        room -= segment.rows
    if pack:
        yield pack


def copy_rows(
    store: Store, sources: Sequence[Segment], rows: pa.Table, scratch: bool = False
) -> list[Segment]:
    """Write rows that were read from `sources` again, with their arrays if they have any."""
    like, addresses = sources[0], zip(rows["segment"].to_pylist(), rows["position"].to_pylist(), strict=True)
    records = store.records_at(list(addresses), sources) if ARRAYS in like.checksums else None
    return store.write(table_of(like), rows, records, tag=like.tag, scratch=scratch)


def _spread(session: Session, segments: Sequence[Segment], width: int) -> list[Segment]:
    """Cut segments until none reaches into more than two spans of `width` keys."""
    coarse = len(ALL_KEYS)
    while coarse > width:
        fine = max(width, coarse // _FAN_OUT)
        narrow, wide = [], defaultdict(list)
        for segment in segments:
            if segment.last_key // fine - segment.first_key // fine < 2:
                narrow.append(segment)
            else:
                wide[segment.first_key // coarse].append(segment)
        work = [pack for near in wide.values() for pack in packs(near, table_of(near[0]).full)]
        segments, coarse = narrow + session.segments("spread-rows", _split, work, fine), fine
    return list(segments)


def _sorted(store: Store, segments: Sequence[Segment], span: range = ALL_KEYS) -> pa.Table:
    return store.read(table_of(segments[0]), span, among=segments).sort_by("key")


def _split(store: Store, segments: list[Segment], width: int) -> list[Segment]:
    rows = _sorted(store, segments)
    _, starts = np.unique(rows["key"].to_numpy() // width, return_index=True)
    return _write_pieces(store, segments, rows, starts.tolist())


def _cut(store: Store, part: Part, size: int, whole_keys: bool) -> list[Segment]:
    rows = _sorted(store, part.segments, part.span)
    starts = (
        np.unique(rows["key"].to_numpy(), return_index=True)[1].tolist() if whole_keys else range(len(rows))
    )
    return _write_pieces(store, part.segments, rows, starts[::size])


def _write_pieces(
    store: Store, sources: Sequence[Segment], rows: pa.Table, starts: Sequence[int]
) -> list[Segment]:
    pieces = [rows[start:stop] for start, stop in pairwise([*starts, len(rows)])]
    written = store.place.side_by_side(lambda piece: copy_rows(store, sources, piece, scratch=True), pieces)
    return [segment for segments in written for segment in segments]


def _merge(store: Store, work: tuple[range, list[Segment]]) -> list[Segment]:
    span, segments = work
    return copy_rows(store, segments, _sorted(store, segments, span))
