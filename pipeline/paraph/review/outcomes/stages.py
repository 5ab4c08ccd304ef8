"""The tasks of `outcomes`: joining each part of the items, and writing the table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from paraph.checks.deadline import Deadline
from paraph.places import Place
from paraph.reports.outcomes.sums import Sums
from paraph.reports.tables import extra_names, table_writer, with_extra_columns
from paraph.runtime.shuffle import Part
from paraph.store.columns import schema_of, with_columns
from paraph.store.rows import latest
from paraph.store.scratch import OUTCOMES, OutcomeRow
from paraph.store.segments import Segment, one_by_one
from paraph.store.store import Store
from paraph.store.tables import REPORTED, VERDICTS, Decision, Reported
from paraph.verdicts import ACTIONS, FORGED, HOLD, Outcome, Verdict
from paraph.workspace.decisions import applicable_decisions
from paraph.workspace.items import current_for
from paraph.workspace.outcomes import outcomes_of
from paraph.workspace.selection import Selection

_BY_VERSION = replace(VERDICTS, identity=("item", "model_version"))
_JUDGED = ["item", "day", "verdict", "score", "threshold", "budget", "method", "model_version", "erased"]


@dataclass(frozen=True)
class Joined:
    """One part of the outcomes."""

    rows: list[Segment]
    reported: list[Segment]
    sums: Sums
    extras: set[str]
    #: How many of the held items were sent before, and how many the bank has returned.
    resent: int
    returned: int


def join(store: Store, part: Part, selection: Selection, deadline: Deadline) -> Joined:
    current = selection.current(store, part.span, part.inputs[0])
    said = applicable_decisions(store, current)
    outcomes = outcomes_of(store, current, said, deadline)

    stored = store.read(VERDICTS, part.span, among=part.inputs[0], columns=[*_JUDGED, *VERDICTS.order])
    stored = stored.filter(pc.field("key").isin(current["key"].combine_chunks()) & ~pc.field("erased"))
    # Learning and re-scoring change verdicts afterwards, and the evidence is on those that were acted on.
    before = _before_review(stored, said)
    reviewed = _with_outcomes(current_for(current["item"], before), outcomes)
    matches = _with_outcomes(
        latest(VERDICTS, before.filter(pc.field("verdict") == Verdict.MATCH.value)), outcomes
    )
    sums = Sums.of(reviewed, matches.filter(pc.field("decision") == FORGED), latest(_BY_VERSION, stored))

    as_reviewed = pc.if_else(outcomes["decision"].is_valid(), reviewed["verdict"], None)
    held = outcomes.select(["action", "resend_of", "returned"]).filter(pc.field("action") == HOLD)
    return Joined(
        store.write(OUTCOMES, with_columns(OutcomeRow, outcomes, reviewed_verdict=as_reviewed)),
        store.write(REPORTED, with_columns(Reported, current, run=store.run, verdict_id=0)),
        sums,
        extra_names(current),
        len(held["resend_of"].drop_null()),
        len(held.filter(pc.field("returned"))),
    )


def _before_review(verdicts: pa.Table, said: Mapping[str, list[Decision]]) -> pa.Table:
    """Without the verdicts that came after their item's first decision, unless that leaves it none."""
    marked = {
        item: min((d.revision for d in own if d.decision in ACTIONS), default=None)
        for item, own in said.items()
    }
    first = pa.array(map(marked.get, verdicts["item"].to_pylist()), pa.int64())
    before = verdicts.filter(pc.less(verdicts["revision"], first).fill_null(True))
    return pa.concat_tables([before, verdicts.filter(~pc.field("key").isin(before["key"].combine_chunks()))])


def _with_outcomes(verdicts: pa.Table, outcomes: pa.Table) -> pa.Table:
    """With the columns of their items' outcomes that they lack."""
    own = outcomes.take(pc.index_in(verdicts["item"], value_set=outcomes["item"].combine_chunks()))
    return pa.table({name: rows[name] for rows in (own, verdicts) for name in rows.column_names})


def write_table(store: Store, parts: list[Segment], place: Place, extras: list[str]) -> None:
    with table_writer(place, "outcomes") as add:
        for some in one_by_one(parts):
            rows = store.read(OUTCOMES, among=some).select(schema_of(Outcome).names)
            add(with_extra_columns(rows.sort_by("item"), extras))
