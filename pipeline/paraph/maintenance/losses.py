"""Failing safe. A lost row may have withdrawn an older one, which must not come back into force."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow.compute as pc

from paraph.enrolment.confirming import apply_decisions
from paraph.enrolment.mandates import under_both_keys
from paraph.enrolment.references import MARKED_FORGED, reference_sets_of, write_changes
from paraph.enrolment.train import offered
from paraph.review.feedback_file import in_utc
from paraph.runtime.session import Session
from paraph.store.columns import to_rows
from paraph.store.keys import item_key, spans, writer_key
from paraph.store.rows import Table, latest
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import DECISIONS, FORGERIES, MANDATES, MODELS, REFERENCES, Decision, Reference
from paraph.store.versions import version_in_use
from paraph.verdicts import FORGED
from paraph.workspace.decisions import DECISIONS_LOST, FORGERIES_INDEXED, forged_images

_LOST = "lost", "A damaged file may have withdrawn it. Enrol it, or give its feedback, again."
_ROWS_A_TASK = 20_000


def drop_safely(session: Session, lost: Sequence[Segment]) -> None:
    """Drop these segments, and in the same commit set aside whatever their rows may have overruled."""
    tables = {segment.table for segment in lost}
    if DECISIONS.name in tables:
        session.run.commit(facts={DECISIONS_LOST: session.store.snapshot.number})
    if tables & {DECISIONS.name, FORGERIES.name}:  # the next feedback makes the index again
        session.run.commit(facts={FORGERIES_INDEXED: None})
    by_reference, by_mandate = (
        spans(rows_in(session.store.segments(table)), _ROWS_A_TASK) for table in (REFERENCES, MANDATES)
    )
    written = []
    if REFERENCES.name in tables:
        written += session.segments("set-aside-references", _set_aside_references, by_reference, lost)
    if MANDATES.name in tables:
        written += session.segments("set-aside-mandates", _set_aside_mandates, by_mandate, lost)
    if DECISIONS.name in tables:
        written += session.segments("restore-decisions", _restore_forged, by_reference, lost)
    session.run.commit(written, [segment.name for segment in lost])


def _set_aside_references(store: Store, span: range, lost: Sequence[Segment]) -> list[Segment]:
    """With the decisions applied, a writer keeps their references only if their model learnt from these."""
    store = _without(store, lost)
    writers = store.read(REFERENCES, span, columns=["writer"])["writer"].unique().to_pylist()
    sets = reference_sets_of(store, [one for one in writers if _may_hold(lost, REFERENCES, writer_key(one))])
    apply_decisions(store, sets)
    in_use = version_in_use(store.snapshot)
    models = store.current(MODELS, span, tag=in_use.basis) if in_use else []
    learnt = {model.writer: model.trained_on for model in models if not _may_hold(lost, MODELS, model.key)}
    for writer, own in sets.items():
        if offered(own.used.values()) != learnt.get(writer):
            for item in list(own.used):
                own.withdraw(item, *_LOST)
    return write_changes(store, sets.values())


def _set_aside_mandates(store: Store, span: range, lost: Sequence[Segment]) -> list[Segment]:
    """Nothing else records a mandate, so all that the lost files could have changed are set aside."""
    store = _without(store, lost)
    doubtful = [
        row
        for row in store.current(MANDATES, span)
        if not row.withdrawn and any(_may_hold(lost, MANDATES, one.key) for one in under_both_keys(row))
    ]
    rows = [replace(row, withdrawn=True, lost=True, revision=store.snapshot.number) for row in doubtful]
    return store.write(MANDATES, rows)


def _restore_forged(store: Store, span: range, lost: Sequence[Segment]) -> list[Segment]:
    """Each image that was marked forged has left a row among its writer's references."""
    store = _without(store, lost)
    marked = latest(REFERENCES, store.read(REFERENCES, span)).filter(pc.field("outcome") == MARKED_FORGED[0])
    known = forged_images(store, marked["image"].to_pylist())
    now = in_utc(datetime.datetime.now(datetime.UTC))
    decisions = [
        Decision(
            key=item_key(row.item),
            revision=store.snapshot.number,
            item=row.item,
            decision=FORGED,
            time=now,
            note="Restored by a repair.",
            writer=row.writer,
            image=row.image,
        )
        for row in to_rows(Reference, marked)
        if row.image not in known
    ]
    return store.write(DECISIONS, decisions)


def _without(store: Store, lost: Sequence[Segment]) -> Store:
    kept = store.snapshot.segments.changed([], [segment.name for segment in lost])
    return replace(store, snapshot=replace(store.snapshot, segments=kept))


def _may_hold(lost: Sequence[Segment], table: Table[Any], key: int) -> bool:
    return any(one.table == table.name and one.first_key <= key <= one.last_key for one in lost)
