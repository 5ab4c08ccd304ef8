"""Keyword arguments that several verbs share."""

from typing import TYPE_CHECKING, Any, TypedDict

from paraph.places import Location

if TYPE_CHECKING:  # at run time, naming the type must not cost Dask's import
    from distributed import Client as Client
else:
    Client = Any


class ClusterOptions(TypedDict, total=False):
    """Where batch work runs. With none of these, a local cluster starts with a worker for each core."""

    #: An existing `distributed.Client`, which is left open.
    client: Client | None
    #: The address of a running scheduler.
    scheduler: str | None
    #: The local cluster's worker processes.
    workers: int | None
    #: Where the local cluster's dashboard listens. The default is 127.0.0.1:8787.
    dashboard: str | None
    #: A file to save Dask's performance report in.
    performance_report: Location | None
