"""Writing a report. Workers choose, count, rank and draw, and the driver sees only counts."""

import dataclasses
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from paraph.checks.budget import bands
from paraph.errors import ParaphError
from paraph.places import Place
from paraph.reports.budgets import TRIED, alternatives, straying
from paraph.reports.queue.paging import Paging
from paraph.reports.summary import Summary, as_json
from paraph.reports.tally import Tally
from paraph.runtime.batch import check_shared
from paraph.runtime.cluster import package_versions
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.scanning.report.pages import write_pages
from paraph.scanning.report.tables import TableOptions, mostly_unknown, write_results
from paraph.scanning.select import stored_parts
from paraph.store.columns import with_columns
from paraph.store.runs import Overtaken
from paraph.store.scratch import LISTED
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import REPORTED, VERDICTS, Reported
from paraph.store.versions import ModelVersion
from paraph.verdicts import Verdict
from paraph.workspace.basis import load_basis
from paraph.workspace.items import current_for
from paraph.workspace.selection import Selection

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Chosen:
    """One part of a report's rows."""

    verdicts: list[Segment]
    reported: list[Segment]
    tally: Tally


class Reporter:
    def __init__(
        self,
        session: Session,
        version: ModelVersion,
        budget: Mapping[str, float],
        capacity: int | None,
        page: bool,
        shares: int | None = None,
    ) -> None:
        record = session.run.record
        calibration = load_basis(session.store, version, ("calibration",)).calibration
        self._session, self._page, self._place = session, page, Place(str(record.report))
        self._least_expected = 0
        #: The rows are not chosen by how they fared, and the budget sets their threshold.
        self.tests_budget = version.make_method().fixed_threshold is None
        self._others = bands({str(budget): budget for budget in TRIED}, calibration)
        self._thresholds = [band.threshold for band in self._others]
        self.summary = Summary(
            run=record.name,
            command=record.command,
            report=self._place.url,
            workspace=session.run.workspace.url,
            archive=record.archive,
            started=record.started,
            method=version.method,
            model_version=version.number,
            capacity=capacity,
            shares=shares,
            bands=bands(budget, calibration),
            settings={"parameters": version.parameters, "budget": dict(budget)},
            versions=package_versions(),
            seconds=session.seconds,
        )

    def unreported(self, listed: list[Segment]) -> Summary:
        """Report the verdicts on listed items that no finished report holds."""
        session = self._session
        while True:
            reports_seen = session.run.await_reports()
            store = session.store
            parts = align(session, VERDICTS.full, listed, store.segments(VERDICTS), store.segments(REPORTED))
            chosen = session.map(
                "choose-rows", _unreported, [p for p in parts if p.inputs[0]], self._thresholds
            )
            with suppress(Overtaken):
                return self._finish(chosen, [], reports_seen)

    def rescored(self, selection: Selection, verdicts: list[Segment]) -> Summary:
        """Report new verdicts, and commit them only with their report."""
        self._note(selection)
        parts = align(self._session, VERDICTS.full, verdicts)
        chosen = self._session.map("choose-rows", _selected, parts, Selection(), self._thresholds, True)
        return self._finish(chosen, verdicts)

    def selected(self, selection: Selection) -> Summary:
        self._note(selection)
        parts = stored_parts(self._session)
        return self._finish(
            self._session.map("choose-rows", _selected, parts, selection, self._thresholds, False), []
        )

    def _note(self, selection: Selection) -> None:
        self.summary.settings |= selection.given()
        self.tests_budget &= not (selection.verdicts or selection.items or selection.serials)
        self._least_expected = len(set(selection.items)) or int(bool(selection.given()))

    def _finish(
        self, chosen: list[Chosen], verdicts: list[Segment], reports_seen: int | None = None
    ) -> Summary:
        session, place = self._session, self._place
        rows = [segment for part in chosen for segment in part.verdicts]
        tally = sum((part.tally for part in chosen), Tally())
        capacity, shows_matches = self.summary.capacity, self.summary.command == "report"
        paging = Paging.of(tally.referred().items, self.summary.shares, capacity)
        options = TableOptions(sorted(tally.extras), paging, self._page, shows_matches, self.summary.started)
        ((beyond_capacity, queued),) = session.near(
            place, "write-tables", write_results, [rows], place, options
        )
        check_shared(place / "results.csv")

        others, budget_for_capacity = alternatives(tally, self._others, capacity)
        summary = dataclasses.replace(
            self.summary,
            found=tally.earlier + tally.verdicts.total(),
            earlier=tally.earlier,
            verdicts={verdict.value: tally.verdicts[verdict] for verdict in Verdict},
            referred=tally.referred(),
            beyond_capacity=beyond_capacity,
            on_no_page=tally.referred().items - paging.paged if self._page else 0,
            budget_for_capacity=budget_for_capacity,
            alternatives=others,
            scores=tally.histogram(),
            changes=tally.changed(),
            warnings=list(self.summary.warnings),
        )
        if tally.verdicts.total() < self._least_expected:
            summary.warnings.append("Some or all of the selection is not stored. Check how it is spelt.")
        if tally.resent:
            summary.warnings.append(
                f"{tally.resent:,} of the items were sent before, with the same image and fields. "
                "They keep their verdicts, and `resend_of` names the first. See that none is paid twice."
            )
        if 2 * tally.verdicts[Verdict.UNKNOWN_WRITER] > tally.verdicts.total():
            summary.warnings += session.map("compare-keys", mostly_unknown, [rows])
        if self.tests_budget:
            summary.warnings += straying(tally)
        if self._page:
            write_pages(session, summary, paging, queued)
        reported = [segment for part in chosen for segment in part.reported]
        session.run.finish_report(as_json(summary).encode(), verdicts + reported, reports_seen)
        for warning in summary.warnings:
            logger.warning("%s", warning)
        return summary


def _unreported(store: Store, part: Part, thresholds: list[float]) -> Chosen:
    listed, stored, reported = part.inputs
    items = store.read(LISTED, part.span, among=listed, columns=["item"])["item"].unique()
    columns = ["erased", "verdict_id", "segment", *VERDICTS.identity, *VERDICTS.order]
    known = current_for(items, store.read(VERDICTS, part.span, among=stored, columns=columns))
    if lacking := known["item"].null_count:
        raise ParaphError(f"{lacking:,} listed items have no stored verdict. Run the scan again.")
    held = store.read(REPORTED, part.span, among=reported, columns=["verdict_id"])["verdict_id"]
    is_reported = pc.is_in(known["verdict_id"], held.combine_chunks())
    fresh = known.filter(pc.invert(pc.or_(known["erased"], is_reported)))
    # Most of the store is old news, so whole rows are read only where there are fresh ones.
    names = set(fresh["segment"].unique().to_pylist())
    whole = store.read(VERDICTS, part.span, among=[segment for segment in stored if segment.name in names])
    return _chosen(
        store, current_for(fresh["item"], whole), thresholds, len(known) - len(fresh), is_queue=True
    )


def _selected(
    store: Store, part: Part, selection: Selection, thresholds: list[float], is_queue: bool
) -> Chosen:
    rows = selection.current(store, part.span, part.inputs[0])
    return _chosen(store, rows, thresholds, earlier=0, is_queue=is_queue)


def _chosen(store: Store, rows: pa.Table, thresholds: list[float], earlier: int, is_queue: bool) -> Chosen:
    reported = with_columns(Reported, rows, run=store.run, verdict_id=rows["verdict_id"] if is_queue else 0)
    return Chosen(
        store.write(VERDICTS, rows, scratch=True),
        store.write(REPORTED, reported),
        Tally.of(rows, thresholds, earlier),
    )
