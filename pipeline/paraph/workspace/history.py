"""A writer's earlier signatures, searched for the original of a copy."""

import datetime
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from paraph.features.copies.compare import candidates, same_writing
from paraph.finding.signature import Ink
from paraph.store.inks import ink_of
from paraph.store.keys import writer_key
from paraph.store.store import Store
from paraph.store.tables import SIGNATURES, SignatureRow
from paraph.types import Box
from paraph.workspace.writers import references

#: Besides the references, an item is compared with at most this many of the writer's latest signatures.
REMEMBERED = 20_000


class Earlier(NamedTuple):
    """Sorts by date, then scan, then identifier. References, which have no scan, come before all items."""

    day: datetime.date
    scan: str
    item: str
    image: str
    document: str
    sketch: bytes
    segment: str
    position: int


class CopySearch(NamedTuple):
    #: A digest of the sketches that were compared. While they stay, so does the outcome.
    searched: str = ""
    #: The earlier item or reference that shows the same writing as the signature in the box `found`.
    copy_of: str | None = None
    found: Box | None = None


class _Timeline:
    def __init__(self, writings: list[Earlier]) -> None:
        self.writings = sorted(writings)
        self.references = sum(not writing.scan for writing in writings)
        joined = np.frombuffer(b"".join(writing.sketch for writing in self.writings), np.int8)
        self.sketches = joined.reshape(len(writings), -1)
        self.by_document = defaultdict(list)
        for index, writing in enumerate(self.writings):
            for name in _names(writing):
                self.by_document[name].append(index)

    def before(self, signature: SignatureRow) -> NDArray[np.intp]:
        """The indices of the earlier writings on other documents."""
        stop = bisect_left(self.writings, (signature.day, signature.scan, signature.item))
        wanted = np.zeros(len(self.writings), bool)
        wanted[: self.references] = wanted[max(0, stop - REMEMBERED) : stop] = True
        for name in _names(signature):
            wanted[self.by_document.get(name, [])] = False
        return np.flatnonzero(wanted)


class History:
    def __init__(self, store: Store, claims: Mapping[str, set[int]]) -> None:
        """`claims` holds, for each writer of interest, the keys under which their signatures lie."""
        self._store = store
        self._ink = cache(self._read_ink)
        by_claim = defaultdict(list)
        rows = store.read(SIGNATURES, set().union(*claims.values()), columns=Earlier._fields)
        for key, *cells in zip(*rows.to_pydict().values(), strict=True):
            if (writing := Earlier(*cells)).sketch:
                by_claim[key].append(writing)
        self._timelines = {}
        for writer, used in references(store, set(map(writer_key, claims))).items():
            writings = [
                Earlier(datetime.date.min, "", r.item, r.image, r.document, r.sketch, r.segment, r.position)
                for r in used
            ]
            self._timelines[writer] = _Timeline(
                writings + [w for key in claims[writer] for w in by_claim[key]]
            )

    def search(
        self,
        suspects: Sequence[tuple[str, SignatureRow]],
        ink: Callable[[SignatureRow], Ink],
        last: CopySearch,
    ) -> CopySearch:
        """Seek the original of each of an item's signatures, among those of the writer whom it fits."""
        sought, digest = [], xxhash.xxh3_64()
        for writer, signature in suspects:
            if timeline := self._timelines.get(writer):
                indices = timeline.before(signature)
                sketches = timeline.sketches[indices]
                sought.append((signature, timeline, indices, sketches))
                digest.update(signature.sketch + sketches.tobytes())
        searched = digest.hexdigest() if sought else ""
        if searched == last.searched and (
            not last.copy_of or any(s.found == last.found for _, s in suspects)
        ):
            return last
        for signature, timeline, indices, sketches in sought:
            close = candidates(np.frombuffer(signature.sketch, np.int8), sketches)
            own = ink(signature) if close else None
            for earlier in (timeline.writings[indices[index]] for index in close):
                if own and same_writing(own, self._ink(earlier)):
                    return CopySearch(searched, earlier.item, signature.found)
        return CopySearch(searched)

    def _read_ink(self, earlier: Earlier) -> Ink:
        return ink_of(self._store.records_at([(earlier.segment, earlier.position)])[0])


def _names(writing: Earlier | SignatureRow) -> list[tuple[str, str]]:
    """Two writings that share any of these are one document met twice."""
    names = [("image", writing.image), ("document", writing.document)]
    if writing.scan:  # a reference's identifier is from another list, and may be any item's too
        names.append(("item", writing.item))
    return [(kind, name) for kind, name in names if name]
