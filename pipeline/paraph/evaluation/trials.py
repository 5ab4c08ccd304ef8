"""Judging labelled items under one method after another, without storing a verdict."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from paraph.archive.listing import find_sources
from paraph.archive.manifests.spelling import Spelling
from paraph.enrolment.train import update_models
from paraph.examination import Search
from paraph.methods.base import Method
from paraph.methods.metrics import Outcomes
from paraph.places import Place
from paraph.runtime.listing import Limits, as_entries, list_archive
from paraph.runtime.session import Session
from paraph.scanning.changes import find_changes
from paraph.scanning.extract import extract
from paraph.scanning.judge import Case, judge
from paraph.scanning.score import cases_of, in_tasks
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import VERDICTS
from paraph.store.versions import ModelVersion, version
from paraph.workspace.ranking import gallery


def try_methods(
    session: Session, manifest: Place, methods: Sequence[Method], budget: Mapping[str, float], identify: bool
) -> Iterator[Outcomes]:
    """Each method's outcomes. Images are read once, and features made once for each recipe."""
    enrolled = version(session.store.snapshot)
    sources = find_sources(manifest, Spelling())
    listing = list_archive(session, manifest, sources, Search(), Limits(), as_entries)
    batches = extract(session, find_changes(session, listing.segments, enrolled.number), enrolled)
    work = in_tasks(session, batches)
    for method in methods:
        models = update_models(session, method, current=False).version
        tried = session.map("judge-labelled-items", _try, work, models, budget, identify, unit="items")
        session.run.commit([segment for _, new_features in tried for segment in new_features])
        yield Outcomes.joined([outcomes for outcomes, _ in tried])


def _try(
    store: Store, batches: list[Segment], models: ModelVersion, budget: Mapping[str, float], identify: bool
) -> tuple[Outcomes, list[Segment]]:
    entries = store.batch(VERDICTS, *batches)
    cases, new_features = cases_of(store, models, entries)
    judge(store, models, budget, cases)

    genuine = [case for case in cases if identify and case.entry.extra["truth"] == "genuine"]
    places = {case.entry.item: math.inf for case in genuine} | _places(store, models, genuine)
    outcomes = Outcomes(
        item=np.array([entry.item for entry in entries]),
        writer=np.array([entry.writer for entry in entries]),
        truth=np.array([entry.extra["truth"] for entry in entries]),
        verdict=np.array([str(entry.verdict) for entry in entries]),
        score=np.array([-math.inf if entry.score is None else entry.score for entry in entries]),
        threshold=np.array([entry.threshold for entry in entries], float),
        place=np.array([places.get(entry.item, math.nan) for entry in entries]),
    )
    return outcomes, new_features


def _places(store: Store, models: ModelVersion, cases: list[Case]) -> dict[str, float]:
    """Where `identify` would put each item's writer, if it lists them."""
    inked = [(case, case.features) for case in cases if case.features is not None]
    if not inked:
        return {}
    rankings = gallery(store, models).rank(
        [features for _, features in inked], [case.signature.from_cheque for case, _ in inked]
    )
    return {
        case.entry.item: place
        for (case, _), candidates in zip(inked, rankings, strict=True)
        for place, candidate in enumerate(candidates, 1)
        if candidate.writer == case.entry.writer
    }
