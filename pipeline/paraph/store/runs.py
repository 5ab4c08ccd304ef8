"""A run is one command's turn in a workspace: it waits for those it cannot overlap, commits, and ends."""

import datetime
import json
import logging
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from paraph.errors import ParaphError
from paraph.places import Place
from paraph.store.leases import is_held, lease, release
from paraph.store.log import Change, Log, Snapshot
from paraph.store.probes import check_report
from paraph.store.segments import FORMAT, SCRATCH, Segment
from paraph.store.store import Store

#: `shared` runs overlap freely. `models` runs take turns among themselves. A `sole` run overlaps no other.
Access = Literal["shared", "models", "sole"]
SUMMARY = "summary.json"
_POLL_SECONDS = 0.5
_GIVEN_UP = "This run was silent for so long that it was given up. Run it again."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunRecord:
    name: str
    command: str
    access: Access
    #: ISO 8601, in UTC.
    started: str
    #: The commit that began it.
    began: int = 0
    state: Literal["running", "reporting", "finished", "interrupted"] = "running"
    archive: str | None = None
    report: str | None = None
    #: While `reporting`: the segments that count only if the report's summary gets written.
    pending: list[str] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return self.state in ("running", "reporting")

    def fact(self, **changes: Any) -> dict[str, Any]:
        return {f"run/{self.name}": asdict(replace(self, **changes))}

    def excludes(self, other: "RunRecord") -> bool:
        return "sole" in (self.access, other.access) or self.access == other.access == "models"


class Overtaken(Exception):
    """Another run committed something that makes this commit wrong."""


def run_records(snapshot: Snapshot) -> list[RunRecord]:
    """In the order in which they began."""
    return sorted((RunRecord(**fact) for fact in snapshot.all("run").values()), key=lambda run: run.began)


def open_runs(snapshot: Snapshot) -> list[RunRecord]:
    return [run for run in run_records(snapshot) if run.is_open]


def runs_named(snapshot: Snapshot, names: Iterable[str]) -> list[str]:
    """The runs that finished a report, each given by its own name or by that report's place."""
    reporting = [run for run in run_records(snapshot) if run.report and run.state == "finished"]
    known = {spelling: run.name for run in reporting for spelling in (run.name, run.report)}

    def run_of(name: str) -> str:
        if found := known.get(name) or known.get(Place.of(name).url):
            return found
        raise ParaphError(f"No finished report is called {name!r}. `paraph status` lists the runs.")

    return list(map(run_of, names))


class Run:
    def __init__(self, workspace: Place, record: RunRecord) -> None:
        self.workspace = workspace
        self.record = record
        self._log = Log(workspace)
        self._snapshot = Snapshot()

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def store(self) -> Store:
        return Store(self.workspace, self._snapshot, self.name)

    def commit(
        self, add: Sequence[Segment] = (), drop: Sequence[str] = (), facts: Mapping[str, Any] | None = None
    ) -> None:
        if add or drop or facts:
            self._commit(lambda _: Change(add, drop, facts or {}))

    def await_reports(self) -> int:
        """Wait until no other report is half finished, and return how many have been committed so far."""
        self._wait_for(lambda other: other.state == "reporting")
        return int(self._snapshot.facts.get("reports", 0))

    def finish_report(self, summary: bytes, pending: Sequence[Segment], reports_seen: int | None) -> None:
        """Write the summary and commit `pending`: after a crash, either both count or neither does.

        Raises `Overtaken` if another report was committed since `await_reports` gave `reports_seen`.
        """

        def prepare(snapshot: Snapshot) -> Change:
            reports = snapshot.facts.get("reports", 0)
            if reports_seen not in (None, reports):
                raise Overtaken
            fact = self.record.fact(state="reporting", pending=[segment.name for segment in pending])
            return Change(pending, (), fact | {"reports": reports + 1})

        self._commit(prepare)
        place = Place(str(self.record.report)) / SUMMARY
        if not place.create(summary) and place.read() != summary:
            raise ParaphError(f"Another run has finished a report at {self.record.report}.")

    def begin(self) -> None:
        def enter(snapshot: Snapshot) -> Change:
            for other in open_runs(snapshot):
                if self.record.excludes(other):
                    raise Overtaken
                if self.record.report and other.report == self.record.report:
                    raise ParaphError(f"Run {other.name} is writing its report to {other.report}.")
            if self.record.report:  # another run may have finished there while this one waited
                _check_unfinished(Place(self.record.report))
            self.record = replace(self.record, began=snapshot.number + 1)
            return Change(facts=self.record.fact())

        self._migrate()
        while True:
            self._wait_for(self.record.excludes)
            with suppress(Overtaken):
                self._snapshot = self._log.commit(self._snapshot, enter)
                return

    def end(self, name: str, finished: bool) -> None:
        """Close this run, or one that died. A report that lacks its summary loses its pending segments."""

        def close(snapshot: Snapshot) -> Change:
            run = RunRecord(**snapshot.facts[f"run/{name}"])
            if not run.is_open:
                raise Overtaken
            if finished or (run.state == "reporting" and _has_summary(run)):
                return Change(facts=run.fact(state="finished", pending=[]))
            return Change(drop=run.pending, facts=run.fact(state="interrupted", pending=[]))

        try:
            (self.workspace / f"{SCRATCH}/{name}").delete_folder()
        except Exception as error:  # Each cloud's client has errors of its own.
            logger.warning("Scratch files are left for `paraph compact` to delete: %s", error)
        try:
            self._snapshot = self._log.commit(self._snapshot, close)
        except Overtaken:
            self._snapshot = self._log.latest(self._snapshot)

    def finish(self) -> None:
        """End well, unless others gave the run up after its last commit, and dropped what was pending."""
        self.end(self.name, finished=True)
        if self._snapshot.facts[f"run/{self.name}"]["state"] != "finished":
            if self.record.report and _has_summary(self.record):
                (Place(self.record.report) / SUMMARY).delete()
            raise ParaphError(_GIVEN_UP)
        self._log.save_checkpoint(self._snapshot)

    def _migrate(self) -> None:
        """Older segments are read as they are, so one commit in today's format is the whole migration."""

        def upgrade(snapshot: Snapshot) -> Change:
            if snapshot is not self._snapshot:
                raise Overtaken
            return Change()

        self._snapshot = self._log.latest()
        if self._snapshot.format < FORMAT:
            notice = "Migrating %s from format %d to format %d, which earlier releases cannot open."
            logger.warning(notice, self.workspace, self._snapshot.format, FORMAT)
        announced = None
        while self._snapshot.format < FORMAT:
            # A run of the earlier release could not read on after the commit.
            living = (run.name for run in open_runs(self._snapshot) if is_held(self.workspace, run.name))
            if blocker := next(living, None):
                announced = _pause(blocker, announced)
            else:
                with suppress(Overtaken):
                    self._log.save_checkpoint(self._log.commit(self._snapshot, upgrade))
            self._snapshot = self._log.latest(self._snapshot)

    def _commit(self, decide: Callable[[Snapshot], Change]) -> None:
        def fenced(snapshot: Snapshot) -> Change:
            # Once others have given this run up, its uncommitted files may have been swept away.
            if not RunRecord(**snapshot.facts[f"run/{self.name}"]).is_open:
                raise ParaphError(_GIVEN_UP)
            return decide(snapshot)

        self._snapshot = self._log.commit(self._snapshot, fenced)

    def _wait_for(self, blocks: Callable[[RunRecord], bool]) -> None:
        announced = None
        while True:
            self._snapshot = self._log.latest(self._snapshot)
            living = []
            for other in open_runs(self._snapshot):
                if other.name == self.name:
                    continue
                if is_held(self.workspace, other.name):
                    living.append(other)
                else:
                    self.end(other.name, finished=False)
                    release(self.workspace, other.name)
            blocker = next((other.name for other in living if blocks(other)), None)
            if blocker is None:
                return
            announced = _pause(blocker, announced)


def _pause(blocker: str, announced: str | None) -> str:
    if blocker != announced:
        logger.info("Waiting for run %s to end.", blocker)
    time.sleep(_POLL_SECONDS)
    return blocker


def new_run(command: str, access: Access, archive: Place | None = None) -> RunRecord:
    now = datetime.datetime.now(datetime.UTC)
    name = f"{now:%Y%m%d-%H%M%S}-{command}-{secrets.token_hex(3)}"
    return RunRecord(name, command, access, now.isoformat(), archive=archive.url if archive else None)


def report_place(workspace: Place, run: str, wanted: Place | None) -> Place:
    """Where a run's report goes. `{run}` in a place stands for the run's name."""
    place = Place(wanted.url.replace("{run}", run)) if wanted else workspace / f"reports/{run}"
    _check_unfinished(place)
    if place.fs.isfile(place.path):
        raise ParaphError(f"{place} is a file, and a report is a folder. Name another place.")
    if wanted:
        check_report(place)
    return place


def _check_unfinished(report: Place) -> None:
    if (report / SUMMARY).exists():
        raise ParaphError(
            f"{report} holds a finished report, which is never overwritten. Name another place."
        )


@contextmanager
def running(workspace: Place, record: RunRecord) -> Iterator[Run]:
    run = Run(workspace, record)
    with lease(workspace, run.name):
        run.begin()
        try:
            yield run
        except BaseException:
            with suppress(Exception):  # the next run closes this one, if storage is what failed
                run.end(run.name, finished=False)
            raise
        run.finish()


def _has_summary(run: RunRecord) -> bool:
    try:
        return bool(json.loads((Place(str(run.report)) / SUMMARY).read())["run"] == run.name)
    except FileNotFoundError:
        return False
