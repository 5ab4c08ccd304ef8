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
from paraph.store.tables import MODELS, REFERENCES, USED, Model, Reference
from paraph.store.versions import ModelVersion
from paraph.types import Arrays, Floats
from paraph.workspace.basis import Basis

_DECIMALS = 4


@dataclass(frozen=True)
class Enrolled:
    row: Model
    model: Arrays

    def scores(
        self, basis: Basis, features: Sequence[Arrays], from_cheque: Sequence[bool], signatories: int = 1
    ) -> list[float]:
        """As reports show them."""
        raw = basis.method.score(basis.cohort, self.model, features)
        scores = standardise(basis.calibration, raw, self.row.references, np.array(from_cheque), signatories)
        return _rounded(scores)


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
    return {row.writer: Enrolled(row, model) for row, model in zip(rows, store.records(rows), strict=True)}


def references(store: Store, where: Where) -> dict[str, list[Reference]]:
    """The references in use, by writer, in an order that only their ink decides."""
    by_writer = defaultdict(list)
    for reference in sorted(store.current(REFERENCES, where), key=lambda reference: reference.content):
        if reference.outcome == USED:
            by_writer[reference.writer].append(reference)
    return dict(by_writer)
