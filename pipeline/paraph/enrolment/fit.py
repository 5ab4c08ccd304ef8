"""Fitting a basis: a vocabulary, a cohort and a calibration, from a bounded sample of the writers."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

from paraph.examination import content_of
from paraph.finding.signature import Ink
from paraph.methods.base import Method, Specimen
from paraph.methods.calibration import calibrate, trial
from paraph.methods.registry import make_method
from paraph.runtime.session import Session
from paraph.store.keys import digest, number, spans, writer_key
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import BASES, REFERENCES, BasisPart, Writing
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

#: A real writer's identifier, or the number of a synthetic one.
Seat = str | int


@dataclass(frozen=True)
class Sample:
    writers: list[str]
    #: Of their references.
    fingerprint: str
    #: How many writers there were to choose from, as far as they were counted.
    available: int

    def seats(self, method: Method) -> list[Seat]:
        missing = range(max(0, method.least_writers - len(self.writers)))
        return [*self.writers, *(_FIRST_SYNTHETIC_WRITER + index for index in missing)]


def draw_sample(store: Store, method: Method) -> Sample:
    """Keys are hashes, so the writers with the lowest are a fair sample, and a stable one."""
    contents: dict[str, list[str]] = {}
    for span in spans(rows_in(store.segments(REFERENCES)), _CHOICE * method.most_writers * _MOST_REFERENCES):
        if len(contents) >= _CHOICE * method.most_writers:
            break
        for writer, used in sorted(references(store, span).items(), key=lambda pair: pair[1][0].key):
            contents[writer] = [reference.content for reference in used[:_MOST_REFERENCES]]
    choice = list(contents)[: _CHOICE * method.most_writers]
    writers = sorted(choice, key=lambda writer: -len(contents[writer]))[: method.most_writers]
    return Sample(writers, digest(*((writer, contents[writer]) for writer in writers)), len(contents))


def parameters_of(method: Method) -> dict[str, Any]:
    """As they read back from the log. Defaults are included, since a later release may have others."""
    return dict(json.loads(json.dumps(asdict(method))))


def fit_basis(session: Session, method: Method, sample: Sample) -> ModelVersion:
    """A version without number or models. A step that an interrupted run committed is not done again."""
    parameters = parameters_of(method)
    tag = digest(method.name, json.dumps(parameters, sort_keys=True), sample.fingerprint)
    version = ModelVersion(0, method.name, parameters, basis=tag, recipe="", sampled=len(sample.writers))
    seats = sample.seats(method)
    groups = [
        range(len(seats))[start : start + _WRITERS_A_TASK] for start in range(0, len(seats), _WRITERS_A_TASK)
    ]
    done = {row.part for row in session.store.current(BASES, tag=tag)}

    if "vocabulary" not in done:
        session.run.commit(session.segments("learn-vocabulary", _learn, [seats], version))
    (recipe,) = session.map("name-recipe", _recipe, [version])
    version = replace(version, recipe=recipe)
    if "cohort" not in done:
        session.commit_each("extract-cohort", _extract, groups, seats, version, unit="tasks")
        session.run.commit(session.segments("gather-cohort", _gather, [seats], version))
    if "calibration" not in done:
        trials = [one for some in session.map("try-cohort", _try, groups, seats, version) for one in some]
        session.run.commit(session.segments("calibrate-scores", _calibrate, [trials], seats, version))
    return version


def _learn(store: Store, seats: list[Seat], version: ModelVersion) -> list[Segment]:
    sample = _Seated(store, seats)
    inks = sample.inks([writing for writings in sample.writings for writing in writings])
    vocabulary = make_method(version.method, version.parameters).learn(inks)
    return _write(store, version, seats, "vocabulary", vocabulary)


def _recipe(store: Store, version: ModelVersion) -> str:
    basis = load_basis(store, version, ("vocabulary",))
    vocabulary = [(name, digest(values.tobytes().hex())) for name, values in sorted(basis.vocabulary.items())]
    return digest(version.method, json.dumps(basis.method.recipe(), sort_keys=True), vocabulary)


def _extract(store: Store, group: range, seats: list[Seat], version: ModelVersion) -> list[Segment]:
    return _Seated(store, [seats[seat] for seat in group]).specimens(
        load_basis(store, version, ("vocabulary",))
    )[1]


def _gather(store: Store, seats: list[Seat], version: ModelVersion) -> list[Segment]:
    basis = load_basis(store, version, ("vocabulary",))
    writers, _ = _Seated(store, seats).specimens(basis)
    return _write(store, version, seats, "cohort", basis.method.gather(writers))


def _try(store: Store, group: range, seats: list[Seat], version: ModelVersion) -> list[Arrays]:
    basis = load_basis(store, version, ("vocabulary", "cohort"))
    # Strangers are real writers where there are enough, and those next in line so that all take turns.
    in_line = [*range(group.start, version.sampled), *range(len(seats))]
    needed = list(dict.fromkeys([*group, *in_line]))[: len(group) + _STRANGERS]
    writers = dict(
        zip(needed, _Seated(store, [seats[seat] for seat in needed]).specimens(basis)[0], strict=True)
    )
    trials = []
    for seat in group:
        strangers = [writers[other][seat % len(writers[other])] for other in needed if other != seat]
        trials.append(trial(basis.method, basis.cohort, writers[seat], seat, strangers[:_STRANGERS]))
    return trials


def _calibrate(store: Store, trials: list[Arrays], seats: list[Seat], version: ModelVersion) -> list[Segment]:
    method = make_method(version.method, version.parameters)
    calibration = calibrate(method, trials, [isinstance(seat, int) for seat in seats])
    return _write(store, version, seats, "calibration", calibration)


def _write(
    store: Store, version: ModelVersion, seats: list[Seat], part: str, arrays: Arrays
) -> list[Segment]:
    row = BasisPart(part=part, seats=[seat for seat in seats if isinstance(seat, str)])
    return store.write(BASES, [row], [arrays], tag=version.basis)


@lru_cache(maxsize=32)  # every step of a fit asks for the same ones
def _synthetic(writer: int) -> dict[str, Ink]:
    return {content_of(ink): ink for ink in sample_inks(writer, _SYNTHETIC_REFERENCES)}


class _Seated:
    """The signatures of some of the sample's writers, stored or generated."""

    def __init__(self, store: Store, seats: Sequence[Seat]) -> None:
        self._store = store
        self._generated: dict[str, Ink] = {}
        real = references(store, {writer_key(seat) for seat in seats if isinstance(seat, str)})
        self.writings: list[Sequence[Writing]] = [
            real[seat][:_MOST_REFERENCES] if isinstance(seat, str) else self._generate(seat) for seat in seats
        ]

    def inks(self, writings: Sequence[Writing]) -> list[Ink]:
        stored = iter(self._store.inks([writing for writing in writings if writing.segment]))
        return [next(stored) if writing.segment else self._generated[writing.content] for writing in writings]

    def specimens(self, basis: Basis) -> tuple[list[list[Specimen]], list[Segment]]:
        every = [writing for writings in self.writings for writing in writings]
        views, new = features_of(self._store, basis, every, rescanned=True, inks_of=self.inks)
        specimens = iter(views)
        return [[next(specimens) for _ in writings] for writings in self.writings], new

    def _generate(self, writer: int) -> list[Writing]:
        inks = _synthetic(writer)
        self._generated |= inks
        return [Writing(key=number("synthetic", writer), item="", content=content) for content in inks]
