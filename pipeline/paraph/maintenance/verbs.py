"""The verbs that keep a workspace in order."""

import datetime
from dataclasses import dataclass
from typing import Unpack

import pyarrow.compute as pc

from paraph.arguments import converting
from paraph.enrolment.train import update_models
from paraph.errors import ParaphError
from paraph.maintenance.erasure import Erasure
from paraph.maintenance.evaluations import Evaluations
from paraph.maintenance.losses import drop_safely
from paraph.maintenance.remove import drop_bases, erase, survey, tainted_bases, was_begun
from paraph.maintenance.repair import extract_again, find_damage
from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.runtime import compaction
from paraph.runtime.batch import session
from paraph.store import tables
from paraph.store.rows import latest
from paraph.store.runs import new_run, run_records
from paraph.store.store import Store
from paraph.store.sweep import sweep
from paraph.store.versions import Settings, version_in_use, versions

_AFTER_LOSING = {
    tables.VERDICTS.name: "Verdicts were lost. Scan their archives again, then run `paraph rescore`.",
    tables.REFERENCES.name: (
        "References were lost, and writers whose others are in doubt have none until you act. "
        "Enrol all references and returns again in their first order, then give the feedback files again."
    ),
    tables.MANDATES.name: (
        "Mandates were lost, and those that they may have changed are set aside. "
        "Enrol all references again in their first order."
    ),
    tables.REPORTED.name: "The record of what was reported is incomplete. Scans may report items again.",
    tables.SHIFTS.name: "Some writers' own marks were lost. Run `paraph calibrate` again.",
    tables.DECISIONS.name: "Decisions were lost. Give all the feedback files again.",
    tables.UNLEARNT.name: "Some decisions may not have been learnt from. Give the last feedback files again.",
}


@dataclass(frozen=True)
class Removal:
    dry_run: bool
    items: int
    references: int
    #: The model versions that held the writer in their cohort, and go with them.
    model_versions: list[int]
    #: Reports are never changed. These still show something of what was removed.
    reports: list[str]
    #: How many evaluations lose the signatures, features and models that they kept in the workspace.
    evaluations: int
    writers: list[str]


@dataclass(frozen=True)
class Compaction:
    segments_merged: int
    segments_made: int
    files_deleted: int
    bytes_freed: int


@dataclass(frozen=True)
class Repair:
    damage: list[str]
    #: What the workspace could not make again by itself.
    to_do: list[str]


@converting
def remove(
    workspace: Location,
    *,
    writer: str | None = None,
    account: str | None = None,
    before: datetime.date | None = None,
    refit: bool = False,
    dry_run: bool = True,
    **cluster: Unpack[ClusterOptions],
) -> Removal:
    """Erase a writer or an account with their items, or the items before a day, unless this is a `dry_run`.

    With `refit`, the averages that the writers went into are made anew, which moves everyone's scores.
    """
    place = Place.of(workspace)
    if sum(one is not None for one in (writer, account, before)) != 1:
        raise ParaphError("Say what to remove: a writer, an account, or the items before a date.")
    Settings.of(Store.open(place).snapshot)
    with session(place, new_run("remove", "shared" if dry_run else "sole"), cluster) as work:
        store, erasure = work.store, Erasure(before=before)
        if not before:
            erasure = (
                Erasure.of_account(store, account) if account else Erasure.of_writer(store, writer or "")
            )
        tainted, found = tainted_bases(store, erasure, even_by_averages=refit), survey(work, erasure)
        rows = latest(tables.REFERENCES, store.read(tables.REFERENCES, set(erasure.own | erasure.shared)))
        used = len(rows.filter(erasure.personal(rows) & (pc.field("outcome") == tables.USED)))
        evaluations = Evaluations.of(place)
        reports = [str(run.report) for run in run_records(store.snapshot) if run.name in found.runs]
        reports += dict.fromkeys(url for one in erasure.writers for url in evaluations.reports_on(one))
        is_known = used or found.items or reports or tainted or was_begun(store, erasure)
        if not (before or is_known or any(map(evaluations.hold, erasure.writers))):
            named = f"an account {account!r}" if account else f"a writer {writer!r}"
            raise ParaphError(f"The workspace holds nothing of {named}.")
        if not dry_run:
            erase(work, erasure, found, tainted)
            if not before:
                in_use, method = version_in_use(store.snapshot), Settings.of(store.snapshot).make_method()
                update_models(work, method, refit=in_use is not None and in_use.basis in tainted)
                drop_bases(work, tainted)
            evaluations.erase()
            sweep(work.run)
    lost = [version.number for version in versions(store.snapshot) if version.basis in tainted]
    return Removal(
        dry_run, found.items, used, lost, reports, len(evaluations.workspaces), sorted(erasure.writers)
    )


@converting
def compact(workspace: Location, **cluster: Unpack[ClusterOptions]) -> Compaction:
    """Merge small segments, and delete the files that no run needs. Scans may run meanwhile."""
    place = Store.open(Place.of(workspace)).place
    with session(place, new_run("compact", "models"), cluster) as work:
        return Compaction(*compaction.compact(work), *sweep(work.run))


@converting
def repair(workspace: Location, **cluster: Unpack[ClusterOptions]) -> Repair:
    """Drop damaged files, and make their features, models and signatures again."""
    place = Store.open(Place.of(workspace)).place
    with session(place, new_run("repair", "sole"), cluster) as work:
        damage = find_damage(work)
        lost = list(work.store.snapshot.segments.named(damage).values())
        drop_safely(work, lost)
        drop_bases(work, {segment.tag for segment in lost if segment.table == tables.BASES.name})
        models = update_models(work, Settings.of(work.store.snapshot).make_method()).version
        unread = extract_again(work, models) if models else 0
        sweep(work.run)
    to_do = [advice for table, advice in _AFTER_LOSING.items() if any(s.table == table for s in lost)]
    if unread:
        to_do.append(f"The images of {unread:,} items cannot be read. Restore the archive, and repair again.")
    return Repair([fault for faults in damage.values() for fault in faults], to_do)
