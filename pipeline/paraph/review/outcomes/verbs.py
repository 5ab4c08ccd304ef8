"""The verb by which decisions come out again."""

import datetime
import logging
from collections.abc import Collection, Iterator
from typing import Unpack

from paraph.arguments import converting
from paraph.checks.deadline import Deadline, Unreviewed
from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.reports.outcomes.evidence import Evidence
from paraph.reports.outcomes.page import render_evidence
from paraph.reports.outcomes.sums import Sums
from paraph.reports.summary import as_json
from paraph.review.outcomes.stages import Joined, join, write_table
from paraph.runtime.batch import check_shared, reporting, session
from paraph.scanning.select import stored_parts
from paraph.store.runs import new_run, runs_named
from paraph.store.store import Store
from paraph.verdicts import HOLD
from paraph.workspace.selection import Selection

logger = logging.getLogger(__name__)


@converting
def outcomes(
    workspace: Location,
    *,
    report: Location | None = None,
    runs: Collection[str] = (),
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    unreviewed: Unreviewed = HOLD,
    **cluster: Unpack[ClusterOptions],
) -> Evidence:
    """Write each item's verdict, decision and action, and a page of evidence on how the review went.

    `unreviewed` is the action for referred items that have no decision, or actions by amount.
    """
    place, deadline = Place.of(workspace), Deadline.of(unreviewed)
    selection = Selection(since=since, until=until, runs=runs_named(Store.open(place).snapshot, runs))
    record = reporting(place, new_run("outcomes", "shared"), report)
    folder = Place(str(record.report))
    with session(place, record, cluster) as work:
        parts = work.map("join-outcomes", join, stored_parts(work), selection, deadline)
        rows = [segment for part in parts for segment in part.rows]
        extras = sorted(set().union(*(part.extras for part in parts)))
        work.near(folder, "write-tables", write_table, [rows], folder, extras)
        check_shared(folder / "outcomes.csv")

        sums = Sums.joined([part.sums for part in parts])
        period, by_period = sums.periods()
        evidence = Evidence(
            run=record.name,
            command=record.command,
            report=folder.url,
            workspace=place.url,
            started=record.started,
            settings=selection.given()
            | {"unreviewed": {f"{at:f}": one for at, one in deadline.actions.items()}},
            actions=sums.actions(),
            decisions=sums.decisions(),
            unreviewed=sums.unreviewed(),
            total=sums.total(),
            period=period,
            by_period=by_period,
            by_verdict=sums.verdicts(),
            by_score=sums.scores(),
            passed_forgeries=sums.passed_forgeries(),
            overrides=sums.overrides(),
            by_model_version=sums.versions(),
            warnings=list(_warnings(parts, selection)),
            seconds=work.seconds,
        )
        (folder / "index.html").write(render_evidence(evidence).encode())
        work.run.finish_report(as_json(evidence).encode(), [s for part in parts for s in part.reported], None)
    for warning in evidence.warnings:
        logger.warning("%s", warning)
    return evidence


def _warnings(parts: list[Joined], selection: Selection) -> Iterator[str]:
    if selection.given() and not any(part.rows for part in parts):
        yield "No stored item is of these runs and dates."
    if resent := sum(part.resent for part in parts):
        yield (
            f"{resent:,} of the held items were sent before, with the same image and fields. "
            "`resend_of` names the first, so that none is paid twice."
        )
    if returned := sum(part.returned for part in parts):
        yield f"The archive lists {returned:,} of the held items as already returned. See `returned`."
