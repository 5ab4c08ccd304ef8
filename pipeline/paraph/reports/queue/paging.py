"""Which page of a report each referred item is on."""

import math
from dataclasses import dataclass

#: The most items on a page: more than a reviewer's day, and few enough to open within two seconds.
PAGE_LIMIT = 500
#: Without shares, a report draws only so many, or its capacity. A back-scan would fill gigabytes otherwise.
MOST_UNSHARED = 4 * PAGE_LIMIT
MOST_SHARES = 1000
FRONT_PAGE = "index.html"


@dataclass(frozen=True)
class Paging:
    """Ranks are dealt out to the shares in turn. Those beyond the team's capacity start a new page.

    Ranks, shares and each share's pages count from 1.
    """

    #: How many of the referred items are on a page.
    paged: int
    shares: int = 1
    capacity: int | None = None

    @classmethod
    def of(cls, referred: int, shares: int | None, capacity: int | None) -> "Paging":
        paged = referred if shares else min(referred, max(MOST_UNSHARED, capacity or 0))
        return cls(paged, shares or 1, capacity)

    def place(self, rank: int) -> tuple[int, int]:
        """The share and its page."""
        before, share = divmod(rank - 1, self.shares)
        within = self._within_capacity(share + 1)
        if before >= within:
            before += -within % PAGE_LIMIT
        return share + 1, before // PAGE_LIMIT + 1

    def ranks(self, share: int) -> range:
        return range(share, self.paged + 1, self.shares)

    def pages(self, share: int) -> int:
        return self.place(ranks[-1])[1] if (ranks := self.ranks(share)) else 0

    def is_beyond_capacity(self, share: int, page: int) -> bool:
        return bool(self.paged) and page > math.ceil(self._within_capacity(share) / PAGE_LIMIT)

    def file(self, share: int, page: int) -> str:
        parts = [f"share-{share}"] * (self.shares > 1) + [f"page-{page}"] * (page > 1)
        return f"{'-'.join(parts)}.html" if parts else FRONT_PAGE

    def room_for_matches(self) -> int:
        """On the front page, beside the referred items."""
        return max(0, min(PAGE_LIMIT, self.capacity or PAGE_LIMIT) - self.paged) if self.shares == 1 else 0

    def _within_capacity(self, share: int) -> int:
        return len(range(share, min(self.paged, self.capacity or self.paged) + 1, self.shares))
