"""Which listed items need work: those that are new or changed, and those worth another try."""

from functools import reduce

import pyarrow.compute as pc

from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.store.columns import schema_of, with_columns
from paraph.store.rows import latest
from paraph.store.scratch import JOBS, LISTED, Job, Previous
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import VERDICTS
from paraph.verdicts import Verdict
from paraph.workspace.items import current_for, found_by_older_finder

_CARRIED = schema_of(Previous).names


def find_changes(
    session: Session, listed: list[Segment], model_version: int, refind: bool = False
) -> list[Segment]:
    """Their `JOBS`. With `refind`, also of the items that an older finder saw."""
    parts = align(session, VERDICTS.full, listed, session.store.segments(VERDICTS))
    work = [part for part in parts if part.inputs[0]]
    return session.segments(
        "find-changes", _changed, work, model_version, refind, session.store.snapshot.number
    )


def _changed(store: Store, part: Part, model_version: int, refind: bool, revision: int) -> list[Segment]:
    listed = latest(LISTED, store.read(LISTED, part.span, among=part.inputs[0]))
    columns = ["item", "fingerprint", "retry", "model_version", "finder_version", *VERDICTS.order, *_CARRIED]
    before = current_for(
        listed["item"], store.read(VERDICTS, part.span, among=part.inputs[1], columns=columns)
    )
    reasons = [
        pc.not_equal(before["fingerprint"], listed["fingerprint"]),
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
