"""What a workspace holds."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Unpack

import pyarrow.compute as pc

from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.store.keys import spans
from paraph.store.leases import is_held
from paraph.store.log import FORMAT, Log
from paraph.store.runs import RunRecord, new_run, run_records
from paraph.store.segments import rows_in
from paraph.store.store import Store, latest
from paraph.store.sweep import without_lease
from paraph.store.tables import TABLES, VERDICTS
from paraph.store.versions import ModelVersion, Settings, version_in_use, versions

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
    runs: list[RunRecord]
    tables: dict[str, Size]
    #: What is wrong with stored files. None unless they were verified.
    damage: list[str] | None


@without_lease
def status(workspace: Location, *, verify: bool = False, **cluster: Unpack[ClusterOptions]) -> Status:
    """Writers, items, runs and sizes. With `verify`, a cluster first checks every file's checksum."""
    place = Place.of(workspace)
    store = Store.open(place)
    damage = _damage(place, cluster) if verify else None
    snapshot = store.snapshot
    current = version_in_use(snapshot)
    verdicts = Counter[str]() if damage else _verdicts(store)
    return Status(
        workspace=place.url,
        format=FORMAT,
        commits=snapshot.number,
        settings=Settings.of(snapshot) if "settings" in snapshot.facts else None,
        writers=current.writers if current else 0,
        model_version=current.number if current else None,
        model_versions=versions(snapshot),
        items=verdicts.total(),
        verdicts=dict(verdicts.most_common()),
        runs=[
            replace(run, state="interrupted") if run.is_open and not is_held(place, run.name) else run
            for run in run_records(snapshot)
        ],
        tables={name: Size(*snapshot.segments.totals(name)) for name in TABLES},
        damage=damage,
    )


def _verdicts(store: Store) -> Counter[str]:
    counts: Counter[str] = Counter()
    columns = ["verdict", "erased", *VERDICTS.identity, *VERDICTS.order]
    for span in spans(rows_in(store.segments(VERDICTS)), _ROWS_AT_ONCE):
        entries = latest(VERDICTS, store.read(VERDICTS, span, columns=columns))
        counts.update(entries.filter(pc.invert(entries["erased"]))["verdict"].to_pylist())
    return counts


def _damage(place: Place, cluster: ClusterOptions) -> list[str]:
    # Imported here, so that a plain look at the workspace does not wait for Dask.
    from paraph.maintenance.repair import find_damage
    from paraph.runtime.batch import session

    for _ in Log(place).since(0):  # reading a commit checks it
        pass
    with session(place, new_run("verify", "shared"), cluster) as work:
        return [fault for faults in find_damage(work).values() for fault in faults]
