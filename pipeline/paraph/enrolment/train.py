"""The second half of enrolment: training the writers whose references changed, and publishing a version."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from paraph.enrolment.attribution import OTHER_HAND
from paraph.enrolment.fit import Sample, draw_sample, fit_basis, parameters_of
from paraph.finding.signature import FINDER_VERSION
from paraph.methods.base import Method, Specimen
from paraph.methods.drift import one_sitting
from paraph.methods.hands import agreement, distances, strays
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches
from paraph.store.keys import digest, spans, writer_key
from paraph.store.scratch import OfferResult
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import CONFIRMED, MODELS, REFERENCES, USED, Model, Reference
from paraph.store.versions import ModelVersion, versions
from paraph.types import Arrays
from paraph.workspace.basis import Basis, load_basis
from paraph.workspace.features import features_of
from paraph.workspace.writers import model_rows, references

_REFERENCES_A_SURVEY = 50_000
#: A basis is outgrown when there are both twice as many writers as it saw, and this many more.
_OUTGROWN_BY = 16
_STRAY = "It is clearly in another hand than the writer's other references."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    #: None where there is no writer to enrol.
    version: ModelVersion | None
    trained: int = 0
    refitted: bool = False


@dataclass(frozen=True)
class _Survey:
    stale: list[Segment]
    writers: int
    newest: int


def update_models(
    session: Session,
    method: Method,
    *,
    refit: bool = False,
    refound: bool = False,
    current: bool = True,
    before_publishing: Callable[[ModelVersion], object] = lambda version: None,
) -> Training:
    """Bring a method's models up to date with the references. With `current`, scans use them from now on.

    After references were `refound`, a basis that an older finder's ink went into is fitted anew.
    """
    (sample,) = session.map("draw-sample", draw_sample, [method])
    snapshot = session.store.snapshot
    if not sample.writers:
        if current:
            session.run.commit(facts={"current": None})
        return Training(None)
    kin = [v for v in versions(snapshot) if (v.method, v.parameters) == (method.name, parameters_of(method))]
    version = last = kin[-1] if kin else None
    if version is None or refit or _is_stale(version, sample, method, refound):
        if last:
            logger.warning("Refitting on %d writers: every score may move a little.", len(sample.writers))
        if last and last.calibrated:
            logger.warning("The calibration does not fit the new models. Run `paraph calibrate` again.")
        version = fit_basis(session, method, sample)

    number = snapshot.facts.get("versions", 0) + 1
    work = spans(rows_in(session.store.segments(REFERENCES)), _REFERENCES_A_SURVEY)
    surveys = session.map("find-stale-writers", _survey, work, version)
    stale = [segment for survey in surveys for segment in survey.stale]
    work_in_buckets = batches(session, MODELS, stale, session.share(rows_in(stale), 1, MODELS.full))
    session.commit_each(
        "train-writers", _train, work_in_buckets, replace(version, number=number), unit="writers"
    )
    before_publishing(replace(version, number=number))

    refitted = last is not None and last.basis != version.basis
    is_old = last and not (refitted or stale or max(survey.newest for survey in surveys) > last.number)
    if last and is_old and not (current and session.store.snapshot.facts.get("unpublished")):
        version, facts = last, {}
    else:
        writers = sum(survey.writers for survey in surveys)
        version = replace(version, number=number, writers=writers, run=session.run.name)
        facts = version.fact() | {"versions": number}
    session.run.commit(facts=facts | ({"current": version.number, "unpublished": None} if current else {}))
    return Training(version, rows_in(stale), refitted)


def _is_stale(version: ModelVersion, sample: Sample, method: Method, refound: bool) -> bool:
    if version.is_outdated or (refound and version.code.finder_version < FINDER_VERSION):
        return True
    wanted = max(2 * version.sampled, version.sampled + _OUTGROWN_BY)
    return version.sampled < method.most_writers and sample.available >= wanted


def offered(used: Iterable[Reference]) -> str:
    """A digest of a writer's references, which their model keeps as `trained_on`."""
    inks = sorted((reference.content, reference.origin == CONFIRMED) for reference in used)
    return digest(*inks) if inks else ""


def vetted(store: Store, version: ModelVersion | None, rows: list[OfferResult]) -> list[OfferResult]:
    """These rows, with the outcome `other hand` for those that training left out."""
    models = model_rows(store, version, {row.key for row in rows}) if version else []
    left_out = {(model.writer, content) for model in models for content in model.strays}
    return [
        replace(row, outcome=OTHER_HAND, detail=_STRAY)
        if row.outcome == USED and (row.writer, row.content) in left_out
        else row
        for row in rows
    ]


def _survey(store: Store, span: range, version: ModelVersion) -> _Survey:
    on_offer = {writer: offered(used) for writer, used in references(store, span).items()}
    models = store.current(MODELS, span, tag=version.basis)
    learnt = {model.writer: model.trained_on for model in models}
    stale = [
        Model(key=writer_key(writer), writer=writer)
        for writer in on_offer | learnt
        if on_offer.get(writer, "") != learnt.get(writer)
    ]
    newest = max((model.version for model in models), default=0)
    return _Survey(store.write(MODELS, stale, scratch=True), len(on_offer), newest)


def _train(store: Store, bucket: Segment, version: ModelVersion) -> list[Segment]:
    basis = load_basis(store, version)
    stale = store.batch(MODELS, bucket)
    by_writer = references(store, {row.key for row in stale})
    every = [reference for row in stale for reference in by_writer.get(row.writer, [])]
    views, new_features = features_of(store, basis, every, rescanned=True)
    specimens = iter(views)
    rows, models = [], []
    for row in stale:
        used = by_writer.get(row.writer, [])
        code = replace(version.code, finder_version=min((one.finder_version for one in used), default=0))
        row = replace(
            row, version=version.number, revision=store.snapshot.number, trained_on=offered(used), code=code
        )
        row = _vet(store, row, used)
        row, model = _train_writer(basis, row, used, [next(specimens) for _ in used]) if used else (row, {})
        rows.append(row)
        models.append(model)
    return new_features + store.write(MODELS, rows, models, tag=version.basis)


def _vet(store: Store, row: Model, used: list[Reference]) -> Model:
    inks = store.inks(used)
    apart = distances(inks)
    # An analyst's word needs no vetting, and confirmed items never outvote the enrolled references.
    enrolled = [index for index, reference in enumerate(used) if reference.origin != CONFIRMED]
    left_out = [enrolled[index] for index in strays(apart[np.ix_(enrolled, enrolled)])]
    kept = [index for index in range(len(used)) if index not in left_out]
    contents = tuple(used[index].content for index in left_out)
    together = one_sitting([used[index].day for index in kept], [inks[index].from_cheque for index in kept])
    return replace(row, strays=contents, agreement=agreement(apart[np.ix_(kept, kept)]), one_sitting=together)


def _train_writer(
    basis: Basis, row: Model, used: list[Reference], specimens: list[Specimen]
) -> tuple[Model, Arrays]:
    method, cohort_index = basis.method, basis.writers.get(row.writer)
    kept = [
        views for reference, views in zip(used, specimens, strict=True) if reference.content not in row.strays
    ]
    mean = np.mean(
        [method.outline(basis.cohort, view) for views in kept for view in method.genuine(views)], axis=0
    )
    outline = (mean / (np.linalg.norm(mean) or 1)).astype(np.float16).tobytes()
    row = replace(row, references=len(kept), outline=outline)
    return row, method.train(basis.cohort, kept, cohort_index)
