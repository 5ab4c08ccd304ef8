"""Which listed items need work: those that are new or changed, and those worth another try."""

from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.store.columns import with_columns
from paraph.store.segments import Segment
from paraph.store.store import Store, latest
from paraph.store.tables import VERDICTS, Entry
from paraph.verdicts import Verdict

#: What a new verdict needs to know of the one before.
_CARRIED = (
    "verdict",
    "score",
    "previous_verdict",
    "previous_score",
    "gist",
    "verdict_id",
    "image_sha256",
    "erased",
)


def find_changes(session: Session, listed: list[Segment], model_version: int) -> list[Segment]:
    """Scratch entries, keyed by claim."""
    parts = align(session, VERDICTS.full, listed, session.store.segments(VERDICTS))
    work = [part for part in parts if part.inputs[0]]
    return session.segments("find-changes", _changed, work, model_version, session.store.snapshot.number)


def current_for(items: pa.ChunkedArray, stored: pa.Table) -> pa.Table:
    """The current entry of each item, in their order; all null for one that has none."""
    stored = latest(VERDICTS, stored)
    return stored.take(pc.index_in(items, value_set=stored["item"].combine_chunks()))


def _changed(store: Store, part: Part, model_version: int, revision: int) -> list[Segment]:
    listed = latest(VERDICTS, store.read(VERDICTS, part.span, among=part.inputs[0]))
    columns = ["item", "fingerprint", "retry", "model_version", *VERDICTS.order, *_CARRIED]
    before = current_for(
        listed["item"], store.read(VERDICTS, part.span, among=part.inputs[1], columns=columns)
    )
    reasons = [
        pc.not_equal(before["fingerprint"], listed["fingerprint"]),
        pc.equal(listed["stamp"], ""),
        before["retry"],
        pc.and_(
            pc.equal(before["verdict"], Verdict.UNKNOWN_WRITER.value),
            pc.not_equal(before["model_version"], model_version),
        ),
    ]
    due = reduce(pc.or_, reasons).fill_null(True)
    listed, before = listed.filter(due), before.filter(due)
    carried = {name: before[name] for name in _CARRIED}
    entries = with_columns(Entry, listed, key=listed["claim"], listed=revision, revision=revision, **carried)
    # In the archive's order, so that neighbours in a cash letter are fetched together.
    return store.write(
        VERDICTS, entries.sort_by([("source", "ascending"), ("offset", "ascending")]), scratch=True
    )
