"""The second half of feedback: bringing references and models into line with the recorded decisions."""

from dataclasses import dataclass

from paraph.options import ClusterOptions
from paraph.places import Place
from paraph.store.leases import is_held
from paraph.store.runs import Run, new_run, open_runs, running
from paraph.store.store import Store
from paraph.store.tables import UNLEARNT
from paraph.store.versions import Settings

_COMMAND = "learn"


@dataclass(frozen=True)
class Learnt:
    references_added: int = 0
    references_withdrawn: int = 0


def learn_unless_busy(workspace: Place, cluster: ClusterOptions) -> Learnt:
    """Learn in a run of its own, if there is anything to learn and no other job is changing the models."""
    store = Store.open(workspace)
    others = (run for run in open_runs(store.snapshot) if run.access == "models" and run.command != _COMMAND)
    if not store.segments(UNLEARNT) or any(is_held(workspace, run.name) for run in others):
        return Learnt()
    with running(workspace, new_run(_COMMAND, "models")) as run:
        return learn(run, cluster)


def learn(run: Run, cluster: ClusterOptions) -> Learnt:
    """The reminders go last, so that an interruption loses nothing. Only training needs the cluster."""
    from paraph.enrolment.confirming import changed_references  # recording alone need not load this

    added = withdrawn = 0
    while reminders := run.store.segments(UNLEARNT):
        keys = set(run.store.read(UNLEARNT, among=reminders)["key"].to_pylist())
        changes = changed_references(run.store, keys)
        alters_models = changes.added or changes.withdrawn
        run.commit(changes.segments, facts={"unpublished": True} if alters_models else {})
        if "unpublished" in run.store.snapshot.facts:
            _train(run, cluster)
        run.commit(drop=[segment.name for segment in reminders])
        added, withdrawn = added + changes.added, withdrawn + changes.withdrawn
    return Learnt(added, withdrawn)


def _train(run: Run, cluster: ClusterOptions) -> None:
    # Imported here, so that decisions which change no model do not wait for Dask.
    from paraph.enrolment.train import update_models
    from paraph.runtime.cluster import connect
    from paraph.runtime.session import Session

    with connect(cluster) as client:
        update_models(Session(client, run), Settings.of(run.store.snapshot).make_method())
