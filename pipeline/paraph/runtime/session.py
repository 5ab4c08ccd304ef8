"""A run on a cluster. Every stage is one `map`: tasks read and write the store, and return a few counts."""

import math
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeVar

from distributed import Client, Future, KilledWorker, get_worker
from distributed.comm.core import CommClosedError

from paraph.errors import ParaphError
from paraph.logs import progress
from paraph.places import Place
from paraph.runtime.cluster import check_versions, is_ours, package_versions
from paraph.runtime.deadlock import prevent_deadlock
from paraph.runtime.tuning import tune_process
from paraph.runtime.waiting import next_finished, result_of
from paraph.store.runs import Run
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store

#: The scheduler holds at most this many unfinished tasks of one run.
WAVE = 2048
_SECONDS_BETWEEN_COMMITS = 3
_TRIES_AFTER_A_KILL = 2

Value = TypeVar("Value")


@dataclass(frozen=True)
class _Ticket:
    """What a task needs to open the store as its run sees it."""

    workspace: Place
    run: str
    commit: int
    versions: dict[str, str]
    #: Whether the worker's process may be changed.
    tune: bool


class Session:
    def __init__(self, client: Client, run: Run) -> None:
        self.client, self.run = client, run
        self.threads = max(1, sum(client.nthreads().values()))
        self.seconds: dict[str, float] = {}

    @property
    def store(self) -> Store:
        return self.run.store

    def share(self, work: int, least: int, most: int, turns: int = 4) -> int:
        """How much of `work` one task gets. The more `turns` each thread takes, the more evenly they end."""
        return max(least, min(most, math.ceil(work / (turns * self.threads))))

    def map(
        self, stage: str, task: Callable[..., Value], each: Sequence[Any], *shared: Any, unit: str = "tasks"
    ) -> list[Value]:
        """`task(store, one, *shared)` for each one, in order."""
        done = dict(self._completed(stage, task, each, shared, unit))
        return [done[index] for index in range(len(each))]

    def segments(
        self, stage: str, task: Callable[..., list[Segment]], each: Sequence[Any], *shared: Any
    ) -> list[Segment]:
        """The segments that the tasks wrote, not yet committed."""
        return [segment for written in self.map(stage, task, each, *shared) for segment in written]

    def commit_each(
        self, stage: str, task: Callable[..., list[Segment]], each: Sequence[Any], *shared: Any, unit: str
    ) -> list[Segment]:
        """Commit what the tasks write as they go, so that a crash loses seconds. Returns their scratch."""
        scratch: list[Segment] = []
        waiting: list[Segment] = []
        committed = time.monotonic()
        for _, written in self._completed(stage, task, each, shared, unit):
            for segment in written:
                (scratch if segment.is_scratch else waiting).append(segment)
            if time.monotonic() - committed > _SECONDS_BETWEEN_COMMITS:
                self.run.commit(waiting)
                waiting, committed = [], time.monotonic()
        self.run.commit(waiting)
        return scratch

    def workers_see(self, place: Place) -> bool:
        """The workers of a remote workspace may be on other machines."""
        return self.run.workspace.is_local or not place.is_local

    def near(
        self, place: Place, stage: str, task: Callable[..., Value], each: Sequence[Any], *shared: Any
    ) -> list[Value]:
        """As `map`, for tasks that use `place`. If only the driver sees it, they run here."""
        if not self.workers_see(place):
            with self._timing(stage):
                return [task(self.store, one, *shared) for one in each]
        return self.map(stage, task, each, *shared)

    def _completed(
        self, stage: str, task: Callable[..., Value], each: Sequence[Any], shared: Sequence[Any], unit: str
    ) -> Iterator[tuple[int, Value]]:
        if not each:
            return
        run, commit = self.run, self.store.snapshot.number
        ticket = _Ticket(run.workspace, run.name, commit, package_versions(), tune=is_ours(self.client))
        group = f"{stage}-{uuid.uuid4().hex}"
        sizes = [1 if unit == "tasks" else _rows(one) for one in each]
        waiting = iter(range(len(each)))
        tries: Counter[int] = Counter()
        in_flight: dict[Future[Any], int] = {}
        finished: SimpleQueue[Future[Any]] = SimpleQueue()

        def submit(indices: Iterable[int]) -> None:
            for index in indices:
                # In one opaque object, so that Dask does not search the arguments for keys and futures.
                call = _Call(ticket, task, (each[index], *shared))
                future = self.client.submit(call, key=(group, index, tries[index]), pure=False)
                in_flight[future] = index
                future.add_done_callback(finished.put)

        with self._timing(stage), progress(stage, sum(sizes), unit) as advance:
            try:
                submit(islice(waiting, WAVE))
                while in_flight:
                    future = next_finished(self.client, finished)
                    index = in_flight.pop(future)
                    try:
                        value = result_of(self.client, future)
                    except KilledWorker as error:  # Dask also blames tasks that only shared the worker
                        tries[index] += 1
                        if tries[index] > _TRIES_AFTER_A_KILL:
                            raise ParaphError(
                                f"Workers keep dying in {stage}. Check their memory."
                            ) from error
                        submit([index])
                        continue
                    submit(islice(waiting, 1))
                    future.release()
                    advance(sizes[index])
                    yield index, value
            except (CancelledError, CommClosedError) as error:
                raise ParaphError("The scheduler was lost. Run the same command again to go on.") from error
            finally:
                for future in in_flight:
                    future.release()

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = round(self.seconds.get(stage, 0) + time.perf_counter() - start, 3)


@dataclass(frozen=True)
class _Call:
    ticket: _Ticket
    task: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __call__(self) -> Any:
        ticket, worker = self.ticket, get_worker().address
        check_versions(worker, package_versions(), ticket.versions)  # it may have joined after the run began
        if ticket.tune:
            prevent_deadlock()
            tune_process()
        try:
            store = Store.for_task(ticket.workspace, ticket.run, ticket.commit)
        except ParaphError as error:
            raise ParaphError(f"Worker {worker} cannot open the workspace: {error}") from error
        return self.task(store, *self.arguments)


def _rows(work: Segment | Sequence[Segment]) -> int:
    return work.rows if isinstance(work, Segment) else rows_in(work)
