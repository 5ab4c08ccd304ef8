"""Whose signature is this? Outlines shortlist the writers, and their models rank the shortlist."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from cachetools import LRUCache, cached

from paraph.methods.base import Method
from paraph.store.keys import ALL_KEYS
from paraph.store.store import Store
from paraph.store.tables import MODELS
from paraph.store.versions import ModelVersion
from paraph.types import Arrays
from paraph.workspace.basis import load_basis
from paraph.workspace.writers import Enrolled, model_rows, with_models

#: Up to this many writers, every model is asked. Past it, only those of the `SHORTLIST` nearest outlines.
RANKED_IN_FULL = 128
SHORTLIST = 8


@dataclass(frozen=True)
class Candidate:
    writer: str
    score: float


class Gallery:
    """All the writers of a model version."""

    def __init__(self, store: Store, version: ModelVersion) -> None:
        self._store, self._version, self._basis = store, version, load_basis(store, version)
        self._rows = model_rows(store, version, ALL_KEYS)
        self._outlines = np.array([np.frombuffer(row.outline, np.float16) for row in self._rows], np.float32)
        self._everyone = self._load(range(len(self._rows))) if len(self._rows) <= RANKED_IN_FULL else None

    def rank(self, images: Sequence[Sequence[tuple[Arrays, bool]]]) -> list[list[Candidate]]:
        """For each image, the candidates for the signature that fits anyone best, with the likeliest first.

        An image is its signatures: each one's features, and whether it is from a cheque.
        """
        every = list(chain(*images))
        rankings = iter(self._rank_each([one for one, _ in every], [kind for _, kind in every]))
        return [max(islice(rankings, len(image)), key=lambda ranked: ranked[0].score) for image in images]

    def _rank_each(self, features: list[Arrays], from_cheque: list[bool]) -> list[list[Candidate]]:
        if self._everyone is not None:
            return self._ranked(self._everyone, features, from_cheque)
        rankings = []
        for one, kind in zip(features, from_cheque, strict=True):
            outline = self._basis.method.outline(self._basis.cohort, one).astype(np.float32)
            nearest = np.argpartition(-(self._outlines @ outline), SHORTLIST)[:SHORTLIST]
            rankings += self._ranked(self._load(nearest.tolist()), [one], [kind])
        return rankings

    def _load(self, indices: list[int] | range) -> list[Enrolled]:
        return with_models(self._store, self._version, [self._rows[index] for index in indices])

    def _ranked(
        self, writers: list[Enrolled], features: list[Arrays], from_cheque: list[bool]
    ) -> list[list[Candidate]]:
        scores = {writer.row.writer: writer.scores(self._basis, features, from_cheque) for writer in writers}
        return [
            sorted((Candidate(w, s[index]) for w, s in scores.items()), key=lambda c: (-c.score, c.writer))
            for index in range(len(features))
        ]


def _stored_as(store: Store, version: ModelVersion) -> tuple[object, ...]:
    return store.place, version.number, store.fingerprint(MODELS, version.basis)


@cached(LRUCache(1), key=_stored_as, lock=threading.Lock())
def gallery(store: Store, version: ModelVersion) -> Gallery:
    return Gallery(store, version)


def recognised(method: Method, candidates: list[Candidate], threshold: float) -> str | None:
    """The best candidate, if they pass. Under a method's own fixed rule, they must also pass alone."""
    passing = [candidate.writer for candidate in candidates if candidate.score > threshold]
    return passing[0] if passing and (method.fixed_threshold is None or len(passing) == 1) else None
