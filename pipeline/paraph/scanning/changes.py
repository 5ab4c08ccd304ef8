"""Which listed items need work: those that are new or changed, and those worth another try."""

from functools import reduce
from typing import NamedTuple

import pyarrow.compute as pc

from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.scanning.clashes import find_clashes, rename
from paraph.store.columns import schema_of, to_rows, with_columns
from paraph.store.rows import latest
from paraph.store.scratch import CLASHES, JOBS, LISTED, Job, Previous
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import VERDICTS, ItemRow, VerdictRow
from paraph.verdicts import Verdict
from paraph.workspace.items import current_for, found_by_older_finder

_CARRIED = schema_of(Previous).names


class Changes(NamedTuple):
    #: The `LISTED` rows, in which so many items were `renamed` since their identifiers were taken.
    listed: list[Segment]
    renamed: int
    jobs: list[Segment]


def find_changes(
    session: Session, listed: list[Segment], model_version: int, refind: bool = False
) -> Changes:
    """With `refind`, the items that an older finder saw need work too."""
    renamed, archive = 0, session.run.record.archive or ""
    while True:
        parts = align(session, VERDICTS.full, listed, session.store.segments(VERDICTS))
        work = [part for part in parts if part.inputs[0]]
        revision = session.store.snapshot.number
        found = session.segments("find-changes", _changed, work, model_version, refind, revision, archive)
        if not (clashes := [segment for segment in found if segment.table == CLASHES.name]):
            return Changes(listed, renamed, found)
        listed, renamed = rename(session, listed, clashes), renamed + rows_in(clashes)


def _changed(
    store: Store, part: Part, model_version: int, refind: bool, revision: int, archive: str
) -> list[Segment]:
    """The part's `JOBS` or, if it has any, its `CLASHES`."""
    listed = latest(LISTED, store.read(LISTED, part.span, among=part.inputs[0]))
    is_new = pc.equal(listed["archive"], "")  # an item that is tried again keeps its own
    listed = with_columns(ItemRow, listed, archive=pc.if_else(is_new, archive, listed["archive"]))
    columns = ["item", "fingerprint", "retry", "model_version", "finder_version", "segment"]
    stored = store.read(
        VERDICTS, part.span, among=part.inputs[1], columns=[*columns, *VERDICTS.order, *_CARRIED]
    )
    before = current_for(listed["item"], stored)
    is_changed = pc.not_equal(before["fingerprint"], listed["fingerprint"])
    # Few items change, so whole verdicts are read only where one has.
    names = set(before["segment"].filter(is_changed).unique().to_pylist())
    whole = store.read(VERDICTS, part.span, among=[one for one in part.inputs[1] if one.name in names])
    changed = listed.filter(is_changed)
    pairs = zip(
        to_rows(ItemRow, changed), to_rows(VerdictRow, current_for(changed["item"], whole)), strict=True
    )
    if clashes := list(find_clashes(store, pairs)):
        return store.write(CLASHES, clashes)

    reasons = [
        is_changed,
        pc.equal(listed["file_version"], ""),
        before["retry"],
        pc.and_(
            pc.equal(before["verdict"], Verdict.UNKNOWN_WRITER.value),
            pc.not_equal(before["model_version"], model_version),
        ),
        pc.and_(found_by_older_finder(before), refind),
    ]
    due = reduce(pc.or_, reasons).fill_null(True)
    listed, before = listed.filter(due), before.filter(due)
    carried = {name: before[name] for name in _CARRIED}
    jobs = with_columns(Job, listed, key=listed["claim"], listed=revision, revision=revision, **carried)
    # In the archive's order, so that neighbours in a cash letter are fetched together.
    return store.write(JOBS, jobs.sort_by([("source", "ascending"), ("offset", "ascending")]))
