"""Compaction: the same rows in fewer and narrower segments, so that finding a key reads few files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from paraph.runtime.session import Session
from paraph.runtime.shuffle import merge
from paraph.store.rows import Table
from paraph.store.runs import open_runs
from paraph.store.segments import Segment, rows_in
from paraph.store.tables import BASES, TABLES

#: A run's segments are merged with those of smaller runs only while it is at most this many times their size.
#: So a row is rewritten a logarithmic number of times, and a nightly scan does not rewrite a back-scan.
_GROWTH = 4


def compact(session: Session, tables: Iterable[Table[Any]] = TABLES.values()) -> tuple[int, int]:
    """Returns how many segments were merged, and into how many."""
    merged = made = 0
    for table in tables:
        # What an open run has written may still be taken back, or added to.
        unsettled = {run.name for run in open_runs(session.store.snapshot)} - {session.run.name}
        by_tag = defaultdict(list)
        for segment in session.store.segments(table) if table != BASES else ():
            if segment.run not in unsettled:
                by_tag[segment.tag].append(segment)
        for segments in by_tag.values():
            if old := _worth_merging(table, segments):
                new = merge(session, table, old)
                session.run.commit(new, [segment.name for segment in old])
                merged, made = merged + len(old), made + len(new)
    return merged, made


def _worth_merging(table: Table[Any], segments: Sequence[Segment]) -> list[Segment]:
    by_run = defaultdict(list)
    for segment in segments:
        by_run[segment.run].append(segment)
    chosen: list[Segment] = []
    smaller: list[Segment] = []
    for written in sorted(by_run.values(), key=rows_in):
        is_peer = rows_in(written) <= max(table.full, _GROWTH * rows_in(smaller))
        smaller = smaller + written
        if is_peer:
            chosen = smaller
    if len({segment.run for segment in chosen}) > 1 or _fragmented(table, chosen):
        return chosen
    return next((written for written in by_run.values() if _fragmented(table, written)), [])


def _fragmented(table: Table[Any], segments: Sequence[Segment]) -> bool:
    """Whether one run's segments are much smaller than they could be, or overlap."""
    in_order = sorted(segments, key=lambda segment: (segment.first_key, segment.last_key))
    overlapping = sum(one.last_key > other.first_key for one, other in pairwise(in_order))
    return len(segments) > 1 + 4 * rows_in(segments) / table.full or 2 * overlapping > len(segments)
