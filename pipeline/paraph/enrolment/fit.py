"""Fitting a basis: a vocabulary, a cohort and a calibration, from a bounded sample of the writers."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import chain
from statistics import fmean
from typing import Any, NamedTuple

from paraph.enrolment.writing import Writing
from paraph.examination import content_of
from paraph.finding.signature import FINDER_VERSION, Ink
from paraph.methods.base import Method, Specimen
from paraph.methods.calibration import calibrate, trial
from paraph.methods.hands import distances, main_hand
from paraph.runtime.session import Session
from paraph.store.keys import digest, number, spans, writer_key
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import BASES, CONFIRMED, REFERENCES, BasisPart, CodeVersions, InkRow, Reference
from paraph.store.versions import ModelVersion
from paraph.synthetic.signatures import sample_inks
from paraph.types import Arrays
from paraph.workspace.basis import Basis, load_basis
from paraph.workspace.features import features_of
from paraph.workspace.writers import references

_MOST_REFERENCES = 10
#: The sample is those with the most references among this many times as many writers.
_CHOICE = 4
_FIRST_SYNTHETIC_WRITER = 1_000_000_000
_SYNTHETIC_REFERENCES = 8
_STRANGERS = 8
_WRITERS_A_TASK = 4


class _Real(NamedTuple):
    writer: str
    #: The `content` of the references that stand for them.
    inks: tuple[str, ...]
    #: The share of those that were picked from paid cheques.
    picked: float


#: A real writer, or the number of a synthetic one.
Member = _Real | int


@dataclass(frozen=True)
class Sample:
    writers: list[str]
    #: Of their references.
    fingerprint: str
    #: How many writers there were to choose from, as far as they were counted.
    available: int
    #: The oldest finder of their references.
    finder_version: int


def draw_sample(store: Store, method: Method) -> Sample:
    """Keys are hashes, so the writers with the lowest are a fair sample, and a stable one."""
    chosen: dict[str, list[Reference]] = {}
    for span in spans(rows_in(store.segments(REFERENCES)), _CHOICE * method.most_writers * _MOST_REFERENCES):
        if len(chosen) >= _CHOICE * method.most_writers:
            break
        for writer, used in sorted(references(store, span).items(), key=lambda pair: pair[1][0].key):
            chosen[writer] = used[:_MOST_REFERENCES]
    choice = list(chosen)[: _CHOICE * method.most_writers]
    writers = sorted(choice, key=lambda writer: -len(chosen[writer]))[: method.most_writers]
    inks = [(writer, one.content, one.finder_version) for writer in writers for one in chosen[writer]]
    return Sample(writers, digest(*inks), len(chosen), min((finder for *_, finder in inks), default=0))


def parameters_of(method: Method) -> dict[str, Any]:
    """As they read back from the log. Defaults are included, since a later release may have others."""
    return dict(json.loads(json.dumps(asdict(method))))


def fit_basis(session: Session, method: Method, sample: Sample) -> ModelVersion:
    """A version without number or models. A step that an interrupted run committed is not done again."""
    parameters = parameters_of(method)
    code = CodeVersions(
        sample.finder_version, method.extractor_version, method.scorer_version, method.weights_version
    )
    # Today's finder cleans the synthetic writers' signatures.
    tag = digest(
        method.name, json.dumps(parameters, sort_keys=True), sample.fingerprint, code, FINDER_VERSION
    )
    version = ModelVersion(
        0, method.name, parameters, basis=tag, recipe="", sampled=len(sample.writers), code=code
    )
    members: list[Member] = list(chain(*session.map("vet-sample", _vet, _in_tasks(sample.writers))))
    members += [_FIRST_SYNTHETIC_WRITER + index for index in range(method.least_writers - len(members))]
    groups = _in_tasks(range(len(members)))
    done = {row.part for row in session.store.current(BASES, tag=tag)}

    if "vocabulary" not in done:
        session.run.commit(session.segments("learn-vocabulary", _learn, [members], version))
    (recipe,) = session.map("name-recipe", _recipe, [version])
    version = replace(version, recipe=recipe)
    if "cohort" not in done:
        session.commit_each("extract-cohort", _extract, groups, members, version, unit="tasks")
        session.run.commit(session.segments("gather-cohort", _gather, [members], version))
    if "calibration" not in done:
        # A standardised method has a scale of its own, and learns nothing from synthetic writers' trials.
        tried = members[: version.sampled] if method.standardised else members
        work = _in_tasks(range(len(tried)))
        trials = [one for some in session.map("try-cohort", _try, work, members, version) for one in some]
        session.run.commit(session.segments("calibrate-scores", _calibrate, [trials], members, version))
    return version


def _in_tasks(writers: Sequence[Any]) -> list[Any]:
    return [writers[start : start + _WRITERS_A_TASK] for start in range(0, len(writers), _WRITERS_A_TASK)]


def _vet(store: Store, writers: list[str]) -> list[_Real]:
    """One hand for each writer. A second would loosen the calibration for everybody."""
    by_writer, members = references(store, set(map(writer_key, writers))), []
    for writer in writers:
        used = by_writer[writer][:_MOST_REFERENCES]
        inks = store.inks(used)
        kept = [Writing(used[index], inks[index]) for index in main_hand(distances(inks))]
        picked = fmean(not one.is_specimen and one.row.origin != CONFIRMED for one in kept)
        members.append(_Real(writer, tuple(one.row.content for one in kept), picked))
    return members


def _learn(store: Store, members: list[Member], version: ModelVersion) -> list[Segment]:
    sample = _Members(store, members)
    inks = sample.inks([row for rows in sample.rows for row in rows])
    vocabulary = version.make_method().learn(inks)
    return _write(store, version, members, "vocabulary", vocabulary)


def _recipe(store: Store, version: ModelVersion) -> str:
    basis = load_basis(store, version, ("vocabulary",))
    vocabulary = [(name, digest(values.tobytes().hex())) for name, values in sorted(basis.vocabulary.items())]
    parameters = json.dumps(basis.method.recipe(), sort_keys=True)
    return digest(version.method, basis.method.extractor_version, parameters, vocabulary)


def _extract(store: Store, group: range, members: list[Member], version: ModelVersion) -> list[Segment]:
    basis = load_basis(store, version, ("vocabulary",))
    return _Members(store, [members[index] for index in group]).specimens(basis)[1]


def _gather(store: Store, members: list[Member], version: ModelVersion) -> list[Segment]:
    basis = load_basis(store, version, ("vocabulary",))
    writers, _ = _Members(store, members).specimens(basis)
    # Beside generated pens, every real one would seem the writer's own.
    for own in writers[version.sampled :]:
        own[:] = [list(map(basis.method.with_another_pen, views)) for views in own]
    return _write(store, version, members, "cohort", basis.method.gather(writers))


def _try(store: Store, group: range, members: list[Member], version: ModelVersion) -> list[Arrays]:
    basis = load_basis(store, version, ("vocabulary", "cohort"))
    # Strangers are real writers where there are enough, and those next in line so that all take turns.
    count = 0 if basis.method.standardised else _STRANGERS
    in_line = [*range(group.start, version.sampled), *range(len(members))]
    needed = list(dict.fromkeys([*group, *in_line]))[: len(group) + count]
    writers = dict(
        zip(needed, _Members(store, [members[index] for index in needed]).specimens(basis)[0], strict=True)
    )
    trials = []
    for index in group:
        strangers = [writers[other][index % len(writers[other])] for other in needed if other != index]
        trials.append(trial(basis.method, basis.cohort, writers[index], index, strangers[:count]))
    return trials


def _calibrate(
    store: Store, trials: list[Arrays], members: list[Member], version: ModelVersion
) -> list[Segment]:
    method = version.make_method()
    picked = fmean(member.picked if isinstance(member, _Real) else 0 for member in members)
    synthetic = [isinstance(member, int) for member in members[: len(trials)]]
    calibration = calibrate(method, trials, synthetic, picked)
    return _write(store, version, members, "calibration", calibration)


def _write(
    store: Store, version: ModelVersion, members: list[Member], part: str, arrays: Arrays
) -> list[Segment]:
    writers = tuple(member.writer for member in members if isinstance(member, _Real))
    row = BasisPart(part=part, writers=writers, is_personal=not version.make_method().anonymous)
    return store.write(BASES, [row], [arrays], tag=version.basis)


@lru_cache(maxsize=32)  # every step of a fit asks for the same ones
def _synthetic(writer: int) -> dict[str, Ink]:
    return {content_of(ink): ink for ink in sample_inks(writer, _SYNTHETIC_REFERENCES)}


class _Members:
    """The signatures of some of the sample's writers, stored or generated."""

    def __init__(self, store: Store, members: Sequence[Member]) -> None:
        self._store = store
        self._generated: dict[str, Ink] = {}
        real = references(
            store, {writer_key(member.writer) for member in members if isinstance(member, _Real)}
        )
        self.rows: list[Sequence[InkRow]] = [
            self._generate(one)
            if isinstance(one, int)
            else [row for row in real[one.writer] if row.content in one.inks]
            for one in members
        ]

    def inks(self, rows: Sequence[InkRow]) -> list[Ink]:
        stored = iter(self._store.inks([row for row in rows if row.segment]))
        return [next(stored) if row.segment else self._generated[row.content] for row in rows]

    def specimens(self, basis: Basis) -> tuple[list[list[Specimen]], list[Segment]]:
        every = [row for rows in self.rows for row in rows]
        views, new = features_of(self._store, basis, every, rescanned=True, inks_of=self.inks)
        specimens = iter(views)
        return [[next(specimens) for _ in rows] for rows in self.rows], new

    def _generate(self, writer: int) -> list[InkRow]:
        inks = _synthetic(writer)
        self._generated |= inks
        key = number("synthetic", writer)
        return [InkRow(key=key, item="", content=content, finder_version=FINDER_VERSION) for content in inks]
