"""The verb by which analysts approve stamps."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Unpack

from paraph.arguments import converting
from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.review.likely_stamps import LikelyStamp, likely_stamps
from paraph.runtime.batch import session
from paraph.store.runs import new_run
from paraph.store.store import Store
from paraph.workspace.stamps import mandates_named, stamp_fact


@dataclass(frozen=True)
class Stamps:
    approved: list[str]
    likely: list[LikelyStamp]


@converting
def stamps(
    workspace: Location,
    *,
    approve: Collection[str] = (),
    revoke: Collection[str] = (),
    **cluster: Unpack[ClusterOptions],
) -> Stamps:
    """Exempt accounts from `copied` or end that, and list those that probably sign with a stamp."""
    store = Store.open(Place.of(workspace))
    facts: dict[str, str | None] = {
        stamp_fact(row): None for name in revoke for row in mandates_named(store, name)
    }
    facts |= {stamp_fact(row): name for name in approve for row in mandates_named(store, name)}
    with session(store.place, new_run("stamps", "shared"), cluster) as work:
        work.run.commit(facts=facts)
        return Stamps(sorted(set(work.store.snapshot.all("stamp").values())), likely_stamps(work))
