"""Deleting the files that no run can still read or commit."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Concatenate, ParamSpec, TypeVar

from paraph.errors import Damaged, ParaphError
from paraph.places import Place, redact
from paraph.store.log import Log
from paraph.store.runs import Run, open_runs
from paraph.store.segments import SCRATCH, SEGMENTS
from paraph.store.store import Store

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


def without_lease(
    read: Callable[Concatenate[Store, Arguments], Value],
) -> Callable[Concatenate[Store, Arguments], Value]:
    """For a quick reader that is no run: if a sweep takes a file from under it, it reads the new snapshot."""

    def twice(store: Store, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        with suppress(Damaged):
            return read(store, *args, **kwargs)
        return read(Store.open(store.place), *args, **kwargs)

    return twice


def sweep(run: Run) -> tuple[int, int]:
    """Delete dropped segments and what dead runs left uncommitted. Returns the files and bytes freed."""
    # Listed first: whoever wrote a listed file had begun by the snapshot that is read next.
    listed = {
        f"{folder}/{name}": listing["size"]
        for folder in (SEGMENTS, SCRATCH)
        for name, listing in (run.workspace / folder).files().items()
    }
    log = Log(run.workspace)
    snapshot = log.latest(run.store.snapshot)
    others = [other for other in open_runs(snapshot) if other.name != run.name]
    oldest = min((other.began for other in others), default=snapshot.number)
    readable = {segment.name for segment in snapshot.segments}
    readable.update(name for commit in log.since(oldest) for name in commit["drop"])
    writing = {other.name for other in others}
    doomed = [
        name
        for name in listed
        if name.partition(".")[0] not in readable and name.split("/")[-2] not in writing
    ]
    delete_all(run.workspace, doomed)
    return len(doomed), sum(listed[name] for name in doomed)


def delete_all(folder: Place, names: Sequence[str]) -> None:
    def delete(name: str) -> None:
        try:
            (folder / name).delete()
        except Exception as error:  # Each cloud's client has errors of its own.
            raise ParaphError(
                f"{folder / name} cannot be deleted: {redact(str(error)).rstrip('.')}. "
                "What it holds is still there. Allow that, and run the same command again."
            ) from error

    folder.side_by_side(delete, names)
