"""Which of the analysts' decisions hold."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache, cached

from paraph.store.columns import to_rows
from paraph.store.keys import Where, image_key, spans
from paraph.store.rows import oldest_first
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import DECISIONS, FORGERIES, Decision, Forgery, VerdictRow
from paraph.verdicts import ACTIONS, FORGED, NOTE, ON_THE_HAND, PAY, RETRACTED, RETURN
from paraph.workspace.items import images_of

#: A fact: the last commit at which decisions were lost. An older one to pay may have been overruled since.
DECISIONS_LOST = "decisions-lost"
#: A fact: `FORGERIES` has a row for every `forged` decision.
FORGERIES_INDEXED = "forgeries-indexed"
_ROWS_AT_ONCE = 1_000_000


def decisions_on(store: Store, where: Where) -> dict[str, list[Decision]]:
    """All that was said of the items with these keys, the earliest first."""
    rows = oldest_first(DECISIONS, store.read(DECISIONS, where))
    by_item = defaultdict(list)
    for decision in to_rows(Decision, rows):
        by_item[decision.item].append(decision)
    return dict(by_item)


def each_reviewers(said: Iterable[Decision], words: Collection[str] = ACTIONS) -> list[Decision]:
    """Each reviewer's last decision among `words` that they have not retracted, with their last note."""
    standing: dict[str, Decision] = {}
    for one in said:
        if one.decision in words or one.decision == RETRACTED:
            standing.pop(one.reviewer, None)  # so that the order stays that of time
        if one.decision in words:
            standing[one.reviewer] = one
        elif one.decision == NOTE and one.reviewer in standing:
            standing[one.reviewer] = replace(standing[one.reviewer], note=one.note)
    return list(standing.values())


def latest_of(said: Iterable[Decision], words: Collection[str] = ACTIONS) -> Decision | None:
    return next(reversed(each_reviewers(said, words)), None)


def latest_decisions(
    store: Store, verdicts: pa.Table, words: Collection[str] = ACTIONS
) -> dict[str, Decision]:
    """By item, the decision that holds for each of these current verdicts that has one.

    With `words=ON_THE_HAND`, it is the last word on whether the signature is genuine.
    """
    said = applicable_decisions(store, verdicts)
    return {item: latest for item, own in said.items() if (latest := latest_of(own, words))}


def applicable_decisions(store: Store, verdicts: pa.Table) -> dict[str, list[Decision]]:
    """What was said of these verdicts' items and still counts."""
    said = decisions_on(store, set(verdicts["key"].to_pylist()))
    rows = to_rows(VerdictRow, verdicts.filter(pc.field("item").isin(pa.array(said, pa.string()))))
    return {
        row.item_id: [
            one for one in _outlasting(said[row.item_id], image) if not may_be_overruled(store, one)
        ]
        for row, image in zip(rows, images_of(store, rows), strict=True)
    }


def _outlasting(said: list[Decision], image: str) -> list[Decision]:
    """A new image ends the decisions on earlier ones, unless they ended in returning the cheque."""
    earlier = latest_of(one for one in said if one.image != image or one.decision == RETRACTED)
    return said if earlier and ACTIONS[earlier.decision] == RETURN else _on(image, said)


def _on(image: str, said: Iterable[Decision]) -> list[Decision]:
    """A retraction is of all its reviewer's decisions on the item, whichever image it had by then."""
    return [one for one in said if one.image == image or one.decision == RETRACTED]


def may_be_overruled(store: Store, decision: Decision) -> bool:
    is_older = decision.revision < store.snapshot.facts.get(DECISIONS_LOST, 0)
    return bool(is_older) and ACTIONS.get(decision.decision) == PAY


def forged_images(store: Store, images: Iterable[str]) -> dict[str, str]:
    """Those of `images` on which the last word is `forged`, each with its item."""
    wanted = set(images) - {""}
    if FORGERIES_INDEXED in store.snapshot.facts:
        marked = store.current(FORGERIES, set(map(image_key, wanted)))
    else:
        by_image = _ever_forged(store)
        marked = [row for image in wanted for row in by_image.get(image, ())]
    if not marked:
        return {}
    said, forged = decisions_on(store, {row.item_key for row in marked}), {}
    for row in sorted(marked, key=lambda row: row.item):
        latest = latest_of(_on(row.image, said.get(row.item, ())), ON_THE_HAND)
        if latest and latest.decision == FORGED:
            forged[row.image] = row.item
    return forged


@dataclass(frozen=True)
class ForgedImages:
    """`forged_images` for whoever learns of the images one at a time."""

    store: Store

    def __contains__(self, image: object) -> bool:
        return bool(forged_images(self.store, [str(image)]))


def index_forgeries(store: Store, new: Sequence[Decision]) -> list[Segment]:
    """What to commit with `new` decisions and the fact `FORGERIES_INDEXED`."""
    older = {} if FORGERIES_INDEXED in store.snapshot.facts else _ever_forged(store)
    return store.write(FORGERIES, [*(row for rows in older.values() for row in rows), *_forgeries(new)])


@cached(LRUCache(1), key=lambda store: store.fingerprint(DECISIONS), lock=threading.Lock())
def _ever_forged(store: Store) -> Mapping[str, list[Forgery]]:
    """What the index would hold, by image, from all the decisions."""
    by_image = defaultdict(list)
    for span in spans(rows_in(store.segments(DECISIONS)), _ROWS_AT_ONCE):
        marks = store.read(DECISIONS, span).filter(pc.field("decision") == FORGED)
        for row in _forgeries(to_rows(Decision, marks)):
            by_image[row.image].append(row)
    return dict(by_image)


def _forgeries(decisions: Iterable[Decision]) -> list[Forgery]:
    return [
        Forgery(key=image_key(one.image), image=one.image, item=one.item, item_key=one.key)
        for one in decisions
        if one.decision == FORGED and one.image
    ]
