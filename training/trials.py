"""The default method's opinions on a labelled set, with few references and with many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from paraph.archive.items import Item
from paraph.evaluation.sets import split_sets
from paraph.examination import examine
from paraph.finding.rescan import rescan
from paraph.finding.signature import Ink
from paraph.methods.calibration import make_specimen
from paraph.methods.fused.method import Fused
from paraph.methods.fused.weights import as_table
from paraph.options import Search
from paraph.places import Place
from paraph.types import Arrays, Floats

#: The numbers of references that are tried.
COUNTS = (1, 3, 10)
_METHOD = Fused()


@dataclass(frozen=True)
class Trials:
    """Every array has an entry for each signature that was tried against a model."""

    name: str
    opinions: Floats
    truths: NDArray[np.str_]
    references: Floats
    #: The set was enrolled as it is.
    is_as_given: NDArray[np.bool_]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        arrays = (np.concatenate([getattr(one, field.name) for one in parts]) for field in fields(cls)[1:])
        return cls(parts[0].name, *arrays)


class Writer(NamedTuple):
    references: list[Ink]
    questioned: list[tuple[Ink, str]]


def trials_of(folder: Path, most_writers: int) -> Trials:
    (split,) = split_sets([Place.of(folder)], "fixed", max(COUNTS), most_writers)
    writers = {item.writer: Writer([], []) for item in split.references}
    for item, ink in _inks(split.references):
        writers[item.writer].references.append(ink)
    for item, ink in _inks([item for item in split.questioned if item.extra["truth"] != "unsigned"]):
        writers[item.writer].questioned.append((ink, item.extra["truth"]))
    return trials_for(folder.name, [one for one in writers.values() if one.references and one.questioned])


def trials_for(name: str, writers: list[Writer]) -> Trials:
    """As given, and some also with references as if from cheques."""
    from_cheques = [Writer([rescan(ink, 9) for ink in own], questioned) for own, questioned in writers[2::6]]
    # In a large workspace, most writers are not in the cohort.
    members, others = [one for index, one in enumerate(writers) if index % 3 < 2], writers[2::3]
    parts = []
    for count in {min(count, max(len(one.references) for one in writers)) for count in COUNTS}:
        basis = _Basis([one.references[:count] for one in members])
        parts += [basis.tried(name, one, count, True, index) for index, one in enumerate(members)]
        parts += [basis.tried(name, one, count, True) for one in others]
        parts += [basis.tried(name, one, count, False) for one in from_cheques]
    return Trials.joined(parts)


def _inks(items: list[Item]) -> Iterator[tuple[Item, Ink]]:
    for item in items:
        if not (seen := examine(Place(item.source).read(), item.page, item.box, Search())).problem:
            yield item, seen.signatures[0].ink


class _Basis:
    def __init__(self, sample: list[list[Ink]]) -> None:
        self._vocabulary = _METHOD.learn([ink for own in sample for ink in own])
        self._sample = list(map(self._specimens, sample))
        self._cohort = _METHOD.gather(self._sample)

    def tried(
        self, name: str, writer: Writer, count: int, is_as_given: bool, index: int | None = None
    ) -> Trials:
        """With `count` references. `index` is the writer's in the sample, if they are in it."""
        own = self._specimens(writer.references[:count]) if index is None else self._sample[index]
        features = [_METHOD.extract(self._vocabulary, ink) for ink, _ in writer.questioned]
        opinions = _METHOD.opinions(self._cohort, _METHOD.train(self._cohort, own, index), features)
        constants = (np.full(len(features), value) for value in (len(own), is_as_given))
        truths = np.array([truth for _, truth in writer.questioned])
        return Trials(name, as_table(opinions)[:, :-1], truths, *constants)

    def _specimens(self, inks: list[Ink]) -> list[list[Arrays]]:
        return [make_specimen(_METHOD, self._vocabulary, ink) for ink in inks]
