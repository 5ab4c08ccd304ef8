"""The verbs that write a report of verdicts."""

import datetime
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Unpack

from paraph.archive.listing import find_sources
from paraph.archive.manifests.spelling import Spelling
from paraph.arguments import converting
from paraph.checks.budget import Budget, by_amount
from paraph.enrolment.learning import learn_unless_busy
from paraph.enrolment.train import update_models
from paraph.enrolment.upgrade import upgrade_models
from paraph.errors import ParaphError
from paraph.methods.registry import make_method
from paraph.options import ClusterOptions, Search
from paraph.places import Location, Place
from paraph.reports.queue.paging import MOST_SHARES
from paraph.reports.summary import Summary
from paraph.runtime.batch import reporting, session, session_on
from paraph.runtime.cluster import connect
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches
from paraph.scanning.listing import Scope, list_scope
from paraph.scanning.reading import read_items
from paraph.scanning.report.reporter import Reporter
from paraph.scanning.score import batch_size, score
from paraph.scanning.select import select
from paraph.store.runs import RunRecord, new_run, runs_named
from paraph.store.scratch import JOBS
from paraph.store.store import Store
from paraph.store.versions import Settings, version
from paraph.workspace.selection import Selection


@converting
def scan(
    workspace: Location,
    archive: Location,
    *,
    report: Location | None = None,
    budget: Budget | None = None,
    capacity: int | None = None,
    shares: int | None = None,
    tables_only: bool = False,
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    sample: float | None = None,
    refind: bool = False,
    layout: str = "auto",
    region: Sequence[float] | None = None,
    date_order: str | None = None,
    decimal_mark: str | None = None,
    encoding: str = "utf-8-sig",
    **cluster: Unpack[ClusterOptions],
) -> Summary:
    """Judge the archive's new or changed items, and report the verdicts that no finished report holds.

    With `refind`, the items whose signatures an older finder found are read and judged again too.
    """
    place, source = Place.of(workspace), Place.of(archive)
    search, scope = Search.of(layout, region), Scope(since, until, sample)
    spelling = Spelling(date_order, decimal_mark, encoding)
    percentages = _checked(place, budget, capacity, shares)
    sources = find_sources(source, spelling)
    record = reporting(place, new_run("scan", "shared", source), report)
    with _scoring(place, record, cluster) as work:
        models = version(work.store.snapshot)
        listing = list_scope(work, source, sources, search, scope)
        if not listing.segments:
            emptiness = f"{source} holds no items. {listing.describe_passed_over()}".strip()
            # An empty folder is how a share that is not mounted, or a delivery that is late, looks.
            if scope == Scope() and source.fs.isdir(source.path):
                raise ParaphError(emptiness)
            listing.notices.append(emptiness)
        extracted = read_items(work, listing, scope, models, refind)
        work.run.commit(score(work, extracted, models, percentages, afresh=False))

        reporter = Reporter(work, models, percentages, capacity, not tables_only, shares)
        reporter.summary.settings |= asdict(search) | asdict(scope) | asdict(spelling) | {"refind": refind}
        reporter.summary.passed_over = dict(listing.passed_over)
        reporter.summary.warnings = listing.notices
        reporter.tests_budget &= not refind  # which reports only the verdicts that change
        return reporter.unreported(listing.segments)


@converting
def rescore(
    workspace: Location,
    *,
    report: Location | None = None,
    writers: Collection[str] = (),
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    model_version: int | None = None,
    method: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    budget: Budget | None = None,
    capacity: int | None = None,
    shares: int | None = None,
    tables_only: bool = False,
    **cluster: Unpack[ClusterOptions],
) -> Summary:
    """Judge stored items again, without the archive. What is given here holds for this run only."""
    place, selection = Place.of(workspace), Selection(writers=writers, since=since, until=until)
    percentages = _checked(place, budget, capacity, shares, model_version)
    settings = Settings.of(Store.open(place).snapshot)
    other = None
    if method or parameters:
        if model_version is not None:
            raise ParaphError("A model version has its own method and parameters. Give one or the other.")
        kept = settings.parameters if method in (None, settings.method) else {}
        other = make_method(method or settings.method, kept | dict(parameters or {}))
    record = reporting(place, new_run("rescore", "shared"), report)

    with connect(cluster) as client:
        learn_unless_busy(place, {"client": client})
        if other:
            with session_on(client, place, new_run("train", "models")) as work:
                trained = update_models(work, other, current=False).version
                model_version = trained.number if trained else None
        elif model_version is None:
            upgrade_models(place, client)
        with session_on(client, place, record) as work:
            models = version(work.store.snapshot, model_version)
            jobs = select(work, selection)
            batched = batches(work, JOBS, jobs, batch_size(work, jobs))
            verdicts = score(work, batched, models, percentages, afresh=True)
            reporter = Reporter(work, models, percentages, capacity, not tables_only, shares)
            return reporter.rescored(selection, verdicts)


@converting
def report(
    workspace: Location,
    *,
    report: Location | None = None,
    items: Collection[str] = (),
    writers: Collection[str] = (),
    accounts: Collection[str] = (),
    serials: Collection[str] = (),
    verdicts: Collection[str] = (),
    runs: Collection[str] = (),
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    capacity: int | None = None,
    shares: int | None = None,
    tables_only: bool = False,
    **cluster: Unpack[ClusterOptions],
) -> Summary:
    """Report the current verdicts of all stored items, or of a selection. Its page shows matches too."""
    place = Place.of(workspace)
    runs = runs_named(Store.open(place).snapshot, runs)
    selection = Selection(items, writers, accounts, serials, verdicts, since, until, runs)
    percentages = _checked(place, None, capacity, shares)
    with session(place, reporting(place, new_run("report", "shared"), report), cluster) as work:
        reporter = Reporter(
            work, version(work.store.snapshot), percentages, capacity, not tables_only, shares
        )
        return reporter.selected(selection)


@contextmanager
def _scoring(workspace: Place, record: RunRecord, cluster: ClusterOptions) -> Iterator[Session]:
    with connect(cluster) as client:
        learn_unless_busy(workspace, {"client": client})
        upgrade_models(workspace, client)
        with session_on(client, workspace, record) as work:
            yield work


def _checked(
    workspace: Place,
    budget: Budget | None,
    capacity: int | None,
    shares: int | None,
    model_version: int | None = None,
) -> dict[str, float]:
    """Refuse what is plainly wrong before a cluster starts, and return the run's budget."""
    snapshot = Store.open(workspace).snapshot
    version(snapshot, model_version)
    if capacity is not None and capacity < 1:
        raise ParaphError("The capacity is the number of items that the team can review, at least 1.")
    if shares is not None and not 1 <= shares <= MOST_SHARES:
        raise ParaphError(f"The shares are the number of reviewers, from 1 to {MOST_SHARES:,}.")
    return by_amount(budget, Settings.of(snapshot).budget)
