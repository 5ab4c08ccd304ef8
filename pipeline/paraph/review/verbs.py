"""The verbs by which analysts give their word."""

import datetime
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Unpack

from paraph.archive.manifests.spelling import Spelling
from paraph.arguments import converting
from paraph.enrolment.train import update_models
from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.review.feedback import Feedback, take_feedback
from paraph.review.feedback_file import in_utc
from paraph.review.likely_stamps import LikelyStamp, likely_stamps
from paraph.runtime.batch import session
from paraph.store.runs import new_run
from paraph.store.store import Store
from paraph.store.versions import Settings, version
from paraph.workspace.stamps import mandates_named, stamp_fact


@dataclass(frozen=True)
class Stamps:
    approved: list[str]
    likely: list[LikelyStamp]


@converting
def feedback(
    workspace: Location,
    decisions: Location,
    *,
    date_order: str | None = None,
    encoding: str = "utf-8-sig",
    **cluster: Unpack[ClusterOptions],
) -> Feedback:
    """Keep analysts' decisions, and retrain the writers whose references they change."""
    place, source, spelling = Place.of(workspace), Place.of(decisions), Spelling(date_order, None, encoding)
    version(Store.open(place).snapshot)
    with session(place, new_run("feedback", "models"), cluster) as work:
        now = in_utc(datetime.datetime.now(datetime.UTC))
        ((result, written),) = work.near(source, "take-feedback", take_feedback, [source], spelling, now)
        work.run.commit(written)
        models = update_models(work, Settings.of(work.store.snapshot).make_method()).version
    return replace(result, model_version=models.number if models else None)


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
