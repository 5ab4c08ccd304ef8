"""Stored items as jobs, to be judged again."""

from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.store.columns import with_columns
from paraph.store.scratch import JOBS, Job
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import VERDICTS
from paraph.workspace.selection import Selection


def stored_parts(session: Session) -> list[Part]:
    return align(session, VERDICTS.full, session.store.segments(VERDICTS))


def select(session: Session, selection: Selection) -> list[Segment]:
    """The `JOBS` of the chosen items."""
    return session.segments(
        "select-items", _select, stored_parts(session), selection, session.store.snapshot.number
    )


def _select(store: Store, part: Part, selection: Selection, revision: int) -> list[Segment]:
    chosen = selection.current(store, part.span, part.inputs[0])
    return store.write(JOBS, with_columns(Job, chosen, key=chosen["claim"], revision=revision))
