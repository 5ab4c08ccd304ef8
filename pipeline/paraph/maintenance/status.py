"""What a workspace holds."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Unpack

import pyarrow as pa
import pyarrow.compute as pc

from paraph.arguments import converting
from paraph.finding.signature import FINDER_VERSION
from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.store.keys import spans
from paraph.store.leases import is_held
from paraph.store.log import Log
from paraph.store.rows import Table, latest
from paraph.store.runs import RunRecord, new_run, run_records
from paraph.store.segments import rows_in
from paraph.store.store import Store
from paraph.store.sweep import without_lease
from paraph.store.tables import REFERENCES, TABLES, USED, VERDICTS
from paraph.store.versions import ModelVersion, Settings, version_in_use, versions
from paraph.workspace.items import found_by_older_finder

_ROWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Size:
    segments: int
    rows: int
    bytes: int


@dataclass(frozen=True)
class Status:
    workspace: str
    format: int
    commits: int
    settings: Settings | None
    writers: int
    #: The version that scans use, and all that can be used.
    model_version: int | None
    model_versions: list[ModelVersion]
    #: Stored items, and their current verdicts.
    items: int
    verdicts: dict[str, int]
    #: Today's finder, and the items and references in use whose signatures an older one found.
    finder_version: int
    items_to_refind: int
    references_to_refind: int
    runs: list[RunRecord]
    tables: dict[str, Size]
    #: What is wrong with stored files. None unless they were verified.
    damage: list[str] | None


@converting
def status(workspace: Location, *, verify: bool = False, **cluster: Unpack[ClusterOptions]) -> Status:
    """Writers, items, runs and sizes. With `verify`, a cluster first checks every file's checksum."""
    store = Store.open(Place.of(workspace))
    return _status(store, _damage(store.place, cluster) if verify else None)


@without_lease
def _status(store: Store, damage: list[str] | None) -> Status:
    place, snapshot = store.place, store.snapshot
    current = version_in_use(snapshot)
    verdicts, items_to_refind = (Counter[str](), 0) if damage else _verdicts(store)
    return Status(
        workspace=place.url,
        format=snapshot.format,
        commits=snapshot.number,
        settings=Settings.of(snapshot) if "settings" in snapshot.facts else None,
        writers=current.writers if current else 0,
        model_version=current.number if current else None,
        model_versions=versions(snapshot),
        items=verdicts.total(),
        verdicts=dict(verdicts.most_common()),
        finder_version=FINDER_VERSION,
        items_to_refind=items_to_refind,
        references_to_refind=0 if damage else _references_to_refind(store),
        runs=[
            replace(run, state="interrupted") if run.is_open and not is_held(place, run.name) else run
            for run in run_records(snapshot)
        ],
        tables={name: Size(*snapshot.segments.totals(name)) for name in TABLES},
        damage=damage,
    )


def _verdicts(store: Store) -> tuple[Counter[str], int]:
    """The count of each current verdict, and of those that rest on an older finder."""
    counts, older = Counter[str](), 0
    for rows in _current(store, VERDICTS, ["verdict", "erased", "finder_version"]):
        counts.update(rows.filter(pc.invert(rows["erased"]))["verdict"].to_pylist())
        older += found_by_older_finder(rows).to_numpy().sum()
    return counts, int(older)


def _references_to_refind(store: Store) -> int:
    return sum(
        int(
            (
                (rows["outcome"].to_numpy() == USED) & (rows["finder_version"].to_numpy() < FINDER_VERSION)
            ).sum()
        )
        for rows in _current(store, REFERENCES, ["outcome", "finder_version"])
    )


def _current(store: Store, table: Table[Any], columns: list[str]) -> Iterator[pa.Table]:
    for span in spans(rows_in(store.segments(table)), _ROWS_AT_ONCE):
        yield latest(table, store.read(table, span, columns=[*columns, *table.identity, *table.order]))


def _damage(place: Place, cluster: ClusterOptions) -> list[str]:
    # Imported here, so that a plain look at the workspace does not wait for Dask.
    from paraph.maintenance.repair import find_damage
    from paraph.runtime.batch import session

    for _ in Log(place).since(0):  # reading a commit checks it
        pass
    with session(place, new_run("verify", "shared"), cluster) as work:
        return [fault for faults in find_damage(work).values() for fault in faults]
