"""The search for the same writing among a writer's references and other items."""

import datetime
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from paraph.features.copies.compare import SEARCH_VERSION, SKETCH_SIZE, candidates, same_writing
from paraph.finding.signature import Ink
from paraph.store.inks import ink_of
from paraph.store.store import Store
from paraph.store.tables import SignatureRow
from paraph.types import Box
from paraph.workspace.documents import Documents
from paraph.workspace.presentations import Precedents

#: Besides the references, an item is compared with at most this many of the writer's nearest in time.
REMEMBERED = 20_000


class Writing(NamedTuple):
    """Sorts by arrival, then by date. References, which have no scan, come before all items."""

    scan: str
    day: datetime.date | None
    item: str
    revision: int
    image: str
    sketch: bytes
    segment: str
    position: int


class SearchResult(NamedTuple):
    #: A digest of the search's version and of the sketches compared. While they stay, so does the outcome.
    searched: str = ""
    #: The other item or reference that shows the same writing as the signature in the box `found`.
    copy_of: str | None = None
    found: Box | None = None


class _Timeline:
    def __init__(self, writings: list[Writing]) -> None:
        # An item has a row for each time that it was listed anew, and the first stands for all.
        distinct = {(bool(one.scan), one.item, one.sketch): one for one in sorted(writings, reverse=True)}
        self.writings = sorted(distinct.values())
        joined = b"".join(writing.sketch for writing in self.writings)
        self.sketches = np.frombuffer(joined, np.int8).reshape(-1, SKETCH_SIZE)
        self._references = sum(not writing.scan for writing in self.writings)
        self._revisions = np.array([writing.revision for writing in self.writings])
        self._by_image, self._by_item = defaultdict(list), defaultdict(list)
        for index, writing in enumerate(self.writings):
            self._by_image[writing.image].append(index)
            # A reference's identifier is from another list, and may be any item's too.
            self._by_item[bool(writing.scan), writing.item].append(index)

    def others(self, signature: SignatureRow, precedents: Precedents) -> NDArray[np.intp]:
        """The indices of the writings on other cheques that came before this one, or with it."""
        first = precedents.arrival.first
        wanted = self._revisions < precedents.arrival.horizon
        wanted[: bisect_right(self.writings, first.scan, key=attrgetter("scan"))] = True
        wanted[self._by_image.get(signature.image, [])] = False
        for row in (signature, *precedents.same_cheque):
            wanted[self._by_item.get((isinstance(row, SignatureRow), row.item), [])] = False
        every = np.flatnonzero(wanted)
        references, items = every[every < self._references], every[every >= self._references]
        place = int(items.searchsorted(bisect_left(self.writings, (first.scan, first.day, first.item))))
        start = max(0, min(place - REMEMBERED // 2, len(items) - REMEMBERED))
        return np.concatenate([references, items[start : start + REMEMBERED]])


class CopySearch:
    def __init__(self, store: Store, documents: Documents, claims: Mapping[str, set[int]]) -> None:
        """`claims` holds, for each writer of interest, the keys under which their signatures lie."""
        self._store, self._documents = store, documents
        self._ink = cache(self._read_ink)
        by_claim = defaultdict(list)
        for rows in (documents.references, documents.signatures):
            columns = rows.select(["key", *Writing._fields]).to_pydict()
            for key, *cells in zip(*columns.values(), strict=True):
                if (writing := Writing(*cells)).sketch:
                    by_claim[key].append(writing if writing.scan else writing._replace(day=None))
        self._timelines = {
            writer: _Timeline([writing for key in keys for writing in by_claim[key]])
            for writer, keys in claims.items()
        }

    def search(
        self,
        suspects: Sequence[tuple[str, SignatureRow]],
        precedents: Precedents,
        ink: Callable[[SignatureRow], Ink],
        last: SearchResult,
    ) -> SearchResult:
        """Seek the twin of each of an item's signatures, among those of the writer whom it fits."""
        sought, digest = [], xxhash.xxh3_64(seed=SEARCH_VERSION)
        for writer, signature in suspects:
            timeline = self._timelines[writer]
            indices = timeline.others(signature, precedents)
            sketches = timeline.sketches[indices]
            sought.append((signature, timeline, indices, sketches))
            digest.update(signature.sketch + sketches.tobytes())
        searched = digest.hexdigest() if sought else ""
        if not last.copy_of and searched == last.searched:
            return last
        # A copy stays one when its twin is removed.
        is_settled = last.copy_of and (searched == last.searched or last.copy_of not in self._documents)
        if is_settled and any(signature.found == last.found for _, signature in suspects):
            return last
        for signature, timeline, indices, sketches in sought:
            close = candidates(np.frombuffer(signature.sketch, np.int8), sketches)
            own = ink(signature) if close else None
            for other in (timeline.writings[indices[index]] for index in close):
                if own and same_writing(own, self._ink(other)):
                    return SearchResult(searched, other.item, signature.found)
        return SearchResult(searched)

    def _read_ink(self, writing: Writing) -> Ink:
        return ink_of(self._store.records_at([(writing.segment, writing.position)])[0])
