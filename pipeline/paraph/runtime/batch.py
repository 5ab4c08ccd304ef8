"""How every batch verb begins."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from paraph.errors import ParaphError
from paraph.options import Client, ClusterOptions
from paraph.places import Location, Place
from paraph.runtime.cluster import connect
from paraph.runtime.session import Session
from paraph.store.runs import RunRecord, report_place, running


def reporting(workspace: Place, record: RunRecord, report: Location | None) -> RunRecord:
    """`record` with its report's place, which is checked before any work starts."""
    return replace(
        record, report=report_place(workspace, record.name, Place.of(report) if report else None).url
    )


def check_shared(written: Place) -> None:
    """That the driver sees a file which a worker has written."""
    if not written.exists():
        raise ParaphError(
            f"The workers wrote to their own {written.parent}. Name a place that all machines share."
        )


@contextmanager
def session(workspace: Place, record: RunRecord, cluster: ClusterOptions) -> Iterator[Session]:
    with connect(cluster) as client, session_on(client, workspace, record) as work:
        yield work


@contextmanager
def session_on(client: Client, workspace: Place, record: RunRecord) -> Iterator[Session]:
    """For a verb that makes several runs on one cluster."""
    with running(workspace, record) as run:
        yield Session(client, run)
