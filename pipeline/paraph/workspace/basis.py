"""What all writers' models stand on: a method with its frozen vocabulary, cohort and calibration."""

import threading
from dataclasses import dataclass, field

import numpy as np
from cachetools import LRUCache, cached

from paraph.errors import Damaged, ParaphError
from paraph.finding.signature import Ink
from paraph.methods.base import Method
from paraph.store.store import Store
from paraph.store.tables import BASES
from paraph.store.versions import ModelVersion
from paraph.types import Arrays

PARTS = ("vocabulary", "cohort", "calibration")


@dataclass(frozen=True)
class Basis:
    method: Method
    #: The tag of the features that this method and vocabulary give.
    recipe: str
    #: Each real writer's index in the cohort.
    writers: dict[str, int] = field(default_factory=dict)
    vocabulary: Arrays = field(default_factory=dict)
    cohort: Arrays = field(default_factory=dict)
    calibration: Arrays = field(default_factory=dict)

    def extract(self, ink: Ink) -> Arrays:
        return self.method.extract(self.vocabulary, ink)


def _stored_as(store: Store, version: ModelVersion, parts: tuple[str, ...] = PARTS) -> tuple[object, ...]:
    return (
        version.recipe,
        version.code,
        tuple(version.thresholds),
        parts,
        store.fingerprint(BASES, version.basis),
    )


@cached(LRUCache(3), key=_stored_as, lock=threading.Lock())
def load_basis(store: Store, version: ModelVersion, parts: tuple[str, ...] = PARTS) -> Basis:
    """The basis of `version`. While it is being fitted, only its first `parts` exist."""
    if "vocabulary" in parts and version.is_outdated:
        raise ParaphError(
            f"Model version {version.number} was made by a release whose {version.method} method worked "
            "differently. `paraph refit` makes a new one from stored ink, as does the next scan."
        )
    rows = [row for row in store.current(BASES, tag=version.basis) if row.part in parts]
    if len(rows) < len(parts):
        raise Damaged(f"Model version {version.number} has lost its basis.")
    arrays = {row.part: record for row, record in zip(rows, store.records(rows), strict=True)}
    if version.thresholds and "calibration" in parts:
        arrays["calibration"]["thresholds"] = np.array(version.thresholds)
    return Basis(
        version.make_method(),
        version.recipe,
        {writer: index for index, writer in enumerate(rows[0].writers)},
        **arrays,
    )
