"""Enrolled writers: their models in a version, their references, and their scores."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from paraph.methods.calibration import allowing_for_tries, standardise
from paraph.store.columns import to_rows
from paraph.store.keys import Where, writer_key
from paraph.store.rows import latest
from paraph.store.store import Store
from paraph.store.tables import MODELS, REFERENCES, SHIFTS, USED, Model, Reference
from paraph.store.versions import ModelVersion
from paraph.types import Arrays, Floats
from paraph.workspace.basis import Basis

_DECIMALS = 4


@dataclass(frozen=True)
class Enrolled:
    row: Model
    model: Arrays
    #: What a calibration takes off their scores.
    shift: float = 0.0

    def scores(
        self, basis: Basis, features: Sequence[Arrays], from_cheque: Sequence[bool], signatories: int = 1
    ) -> list[float]:
        """As reports show them."""
        raw = basis.method.score(basis.cohort, self.model, features)
        row, kinds = self.row, np.array(from_cheque)
        scores = standardise(basis.calibration, raw, row.references, kinds, signatories, row.one_sitting)
        return _rounded(scores - self.shift)


def on_one_item(basis: Basis, scores: list[float]) -> list[float]:
    """What these scores for one writer become when their signatures are all on one item."""
    return scores if len(scores) < 2 else _rounded(allowing_for_tries(basis.calibration, np.array(scores)))


def _rounded(scores: Floats) -> list[float]:
    return [round(float(score), _DECIMALS) for score in scores]


def model_rows(store: Store, version: ModelVersion, where: Where) -> list[Model]:
    """The writers with these keys who are enrolled in `version`."""
    rows = store.read(MODELS, where, tag=version.basis)
    rows = latest(MODELS, rows.filter(pc.less_equal(rows["version"], version.number)))
    return [row for row in to_rows(Model, rows) if row.references]


def enrolled(store: Store, version: ModelVersion, writers: Collection[str]) -> dict[str, Enrolled]:
    rows = model_rows(store, version, set(map(writer_key, writers)))
    return {writer.row.writer: writer for writer in with_models(store, version, rows)}


def with_models(store: Store, version: ModelVersion, rows: Sequence[Model]) -> list[Enrolled]:
    stored = store.current(SHIFTS, {row.key for row in rows}, tag=version.shifts)
    shifts = {(one.writer, one.trained_on): one.shift for one in stored}
    return [
        Enrolled(row, model, shifts.get((row.writer, row.trained_on), 0.0))
        for row, model in zip(rows, store.records(rows), strict=True)
    ]


def references(store: Store, where: Where) -> dict[str, list[Reference]]:
    """The references in use, by writer, in an order that only their ink decides."""
    by_writer = defaultdict(list)
    for reference in sorted(store.current(REFERENCES, where), key=lambda reference: reference.content):
        if reference.outcome == USED:
            by_writer[reference.writer].append(reference)
    return dict(by_writer)
