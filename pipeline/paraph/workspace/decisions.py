"""What analysts' decisions mean for enrolment and for later items."""

import threading
from collections.abc import Mapping
from dataclasses import replace

import pyarrow.compute as pc
from cachetools import LRUCache, cached

from paraph.store.keys import spans
from paraph.store.rows import latest
from paraph.store.segments import rows_in
from paraph.store.store import Store
from paraph.store.tables import DECISIONS, Decision

GENUINE, FORGED = "genuine", "forged"
#: A fact: the last commit at which decisions were lost. An older `genuine` may have been overruled since.
DECISIONS_LOST = "decisions-lost"
_ROWS_AT_ONCE = 1_000_000
#: An item may have had several images, and a decision on one says nothing of another.
_BY_IMAGE = replace(DECISIONS, identity=("item", "image"))


def may_be_overruled(store: Store, decision: Decision) -> bool:
    return decision.decision == GENUINE and decision.revision < store.snapshot.facts.get(DECISIONS_LOST, 0)


@cached(LRUCache(1), key=lambda store: store.fingerprint(DECISIONS), lock=threading.Lock())
def forged_images(store: Store) -> Mapping[str, str]:
    """The images whose latest decision is `forged`, each with its item."""
    forged: dict[str, str] = {}
    columns = ["decision", *_BY_IMAGE.identity, *DECISIONS.order]
    for span in spans(rows_in(store.segments(DECISIONS)), _ROWS_AT_ONCE):
        rows = latest(_BY_IMAGE, store.read(DECISIONS, span, columns=columns))
        rows = rows.filter((pc.field("decision") == FORGED) & (pc.field("image") != ""))
        forged.update(zip(rows["image"].to_pylist(), rows["item"].to_pylist(), strict=True))
    return forged
