"""The verb by which analysts give their decisions."""

import datetime
from collections.abc import Sequence
from dataclasses import asdict, replace
from os import PathLike
from typing import Unpack

from paraph.archive.manifests.spelling import Spelling
from paraph.arguments import converting
from paraph.enrolment.learning import Learnt, learn_unless_busy
from paraph.errors import ParaphError
from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.review.feedback_file import in_utc, read_decisions
from paraph.review.recording import Feedback, record
from paraph.store.runs import new_run, running
from paraph.store.store import Store
from paraph.store.tables import UNLEARNT
from paraph.store.versions import Settings, version_in_use


@converting
def feedback(
    workspace: Location,
    decisions: Location | Sequence[Location],
    *,
    record_only: bool = False,
    date_order: str | None = None,
    encoding: str = "utf-8-sig",
    **cluster: Unpack[ClusterOptions],
) -> Feedback:
    """Record the decisions in one file or several, then retrain the writers whose references they change.

    With `record_only`, or while an enrolment runs, the second half is left to that or to the next scan.
    """
    place = Place.of(workspace)
    files = list(map(Place.of, [decisions] if isinstance(decisions, str | PathLike | Place) else decisions))
    if not files:
        raise ParaphError("Name at least one file of decisions.")
    Settings.of(Store.open(place).snapshot)
    lines, problems = read_decisions(files, Spelling(date_order, None, encoding))
    with running(place, new_run("feedback", "shared")) as run:
        recorded = record(run, lines, in_utc(datetime.datetime.now(datetime.UTC)))
    learnt = Learnt() if record_only else learn_unless_busy(place, cluster)
    store = Store.open(place)
    in_use = version_in_use(store.snapshot)
    return replace(
        recorded,
        problems=problems + recorded.problems,
        unlearnt=bool(store.segments(UNLEARNT)),
        model_version=in_use.number if in_use else None,
        **asdict(learnt),
    )
