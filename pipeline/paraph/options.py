"""Keyword arguments that several verbs share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from paraph.errors import ParaphError
from paraph.places import Location
from paraph.types import Box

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


@dataclass(frozen=True, slots=True)
class Search:
    """What the user says about where signatures are."""

    layout: str = "auto"
    region: tuple[float, ...] | None = None

    @classmethod
    def of(cls, layout: str, region: Sequence[float] | None) -> "Search":
        return cls(layout, None if region is None else tuple(region))

    def __post_init__(self) -> None:
        if self.layout not in ("auto", "crop", "cheque"):
            raise ParaphError(f"The layout is auto, crop or cheque, not {self.layout!r}.")
        if self.region is not None:
            x0, y0, x1, y1 = self.region if len(self.region) == 4 else (0, 0, 0, 0)
            if not (0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1):
                raise ParaphError(
                    "The region is X0,Y0,X1,Y1 as fractions of the page, such as 0.5,0.5,1,0.9."
                )

    def options(self, box: Box | None) -> dict[str, Any]:
        return {"layout": self.layout, "region": self.region, "box": box}
