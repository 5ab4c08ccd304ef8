"""Judging labelled items under one method after another, without storing a verdict."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from paraph.archive.listing import find_sources
from paraph.archive.manifests.spelling import Spelling
from paraph.enrolment.train import update_models
from paraph.methods.base import Method
from paraph.methods.metrics import Outcomes
from paraph.options import Search
from paraph.places import Place
from paraph.runtime.session import Session
from paraph.scanning.changes import find_changes
from paraph.scanning.extract import extract
from paraph.scanning.judge import judge
from paraph.scanning.listing import Scope, list_scope
from paraph.scanning.questioned import Questioned
from paraph.scanning.score import in_tasks, load_questioned
from paraph.store.scratch import JOBS
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.versions import ModelVersion, version
from paraph.workspace.ranking import gallery


def try_methods(
    session: Session, manifest: Place, methods: Sequence[Method], budget: Mapping[str, float], identify: bool
) -> Iterator[Outcomes]:
    """Each method's outcomes. Images are read once, and features made once for each recipe."""
    enrolled = version(session.store.snapshot)
    sources = find_sources(manifest, Spelling())
    listing = list_scope(session, manifest, sources, Search(), Scope())
    batches = extract(session, find_changes(session, listing.segments, enrolled.number).jobs, enrolled)
    work = in_tasks(session, batches)
    for method in methods:
        models = update_models(session, method, current=False).version
        tried = session.map("judge-labelled-items", _try, work, models, budget, identify, unit="items")
        session.run.commit([segment for _, new_features in tried for segment in new_features])
        yield Outcomes.joined([outcomes for outcomes, _ in tried])


def _try(
    store: Store, batches: list[Segment], models: ModelVersion, budget: Mapping[str, float], identify: bool
) -> tuple[Outcomes, list[Segment]]:
    questioned, new_features = load_questioned(store, models, store.batch(JOBS, *batches))
    judgements = [row.judgement for row in judge(store, models, budget, questioned)]
    items, scores = [one.job.item for one in questioned], [one.deciding.score for one in judgements]

    genuine = [one for one in questioned if identify and one.job.item.extra["truth"] == "genuine"]
    places = {one.job.item_id: math.inf for one in genuine} | _places(store, models, genuine)
    outcomes = Outcomes(
        item=np.array([item.item for item in items]),
        writer=np.array([item.writer for item in items]),
        truth=np.array([item.extra["truth"] for item in items]),
        verdict=np.array([str(judgement.verdict) for judgement in judgements]),
        score=np.array([-math.inf if score is None else score for score in scores]),
        threshold=np.array([judgement.threshold for judgement in judgements], float),
        place=np.array([places.get(item.item, math.nan) for item in items]),
    )
    return outcomes, new_features


def _places(store: Store, models: ModelVersion, questioned: list[Questioned]) -> dict[str, float]:
    """Where `identify` would put each item's writer, if it lists them."""
    inked = [one for one in questioned if one.features]
    if not inked:
        return {}
    rankings = gallery(store, models).rank(
        [list(zip(one.features, (row.from_cheque for row in one.signatures), strict=True)) for one in inked]
    )
    return {
        one.job.item_id: place
        for one, candidates in zip(inked, rankings, strict=True)
        for place, candidate in enumerate(candidates, 1)
        if candidate.writer == one.job.item.writer
    }
