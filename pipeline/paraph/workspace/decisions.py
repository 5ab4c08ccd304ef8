"""What analysts' decisions mean for enrolment."""

import threading

from cachetools import LRUCache, cached

from paraph.store.store import Store
from paraph.store.tables import DECISIONS

GENUINE, FORGED = "genuine", "forged"


@cached(LRUCache(1), key=lambda store: store.fingerprint(DECISIONS), lock=threading.Lock())
def forged_images(store: Store) -> frozenset[str]:
    return frozenset(row.image for row in store.current(DECISIONS) if row.decision == FORGED and row.image)
