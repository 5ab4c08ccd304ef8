"""The first stage: what the archive holds, as scratch segments."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import islice
from operator import attrgetter

import pyarrow as pa

from paraph.archive.accounts import AccountRule
from paraph.archive.items import Item, Notice, PassedOver
from paraph.archive.listing import Source, list_items, share_out
from paraph.errors import ParaphError
from paraph.examination import Search
from paraph.places import Place
from paraph.runtime.session import Session
from paraph.store.columns import to_columns, with_columns
from paraph.store.keys import ALL_KEYS, digest, item_key, number
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import VERDICTS, Entry
from paraph.store.versions import Settings
from paraph.workspace.mandates import claim_key

_MOST_NOTICES = 20
_all_that_is_said = attrgetter(*(field.name for field in fields(Item)))

#: Turns some listed items into rows, keyed as the next stage needs them.
Shaper = Callable[[Store, list[Item], Search], pa.Table]


@dataclass(frozen=True)
class Limits:
    """Which part of an archive a back-scan takes. An item without a date is never left out for it."""

    since: datetime.date | None = None
    until: datetime.date | None = None
    #: Per cent. The same items each time, and a larger sample holds a smaller one.
    sample: float | None = None

    def __post_init__(self) -> None:
        if self.sample is not None and not 0 < self.sample <= 100:
            raise ParaphError(f"The sample is a percentage above 0 and at most 100, not {self.sample:g}.")
        if self.since and self.until and self.since > self.until:
            raise ParaphError(f"No date is both since {self.since} and until {self.until}.")

    def excludes(self, item: Item) -> str | None:
        if item.date and not (self.since or item.date) <= item.date <= (self.until or item.date):
            return "outside the dates"
        if self.sample and number("sample", item.item) >= len(ALL_KEYS) * self.sample / 100:
            return "outside the sample"
        return None


@dataclass
class Listing:
    segments: list[Segment] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)

    def describe_passed_over(self) -> str:
        reasons = ", ".join(f"{reason} ({count:,})" for reason, count in self.passed_over.most_common())
        return reasons and f"Passed over: {reasons}."


def list_archive(
    session: Session, archive: Place, sources: Sequence[Source], search: Search, limits: Limits, shape: Shaper
) -> Listing:
    groups = share_out(sources, session.threads if session.workers_see(archive) else 1)
    whole = Listing()
    for part in session.near(archive, "list-archive", _list, groups, search, limits, shape):
        whole.segments += part.segments
        whole.passed_over += part.passed_over
        whole.notices += part.notices
    whole.notices = list(dict.fromkeys(whole.notices))  # the parts of a manifest give the same ones
    if (untold := len(whole.notices) - _MOST_NOTICES) > 0:
        whole.notices[_MOST_NOTICES:] = [f"There are {untold:,} more warnings about the archive."]
    return whole


def as_entries(store: Store, items: list[Item], search: Search) -> pa.Table:
    """Keyed by item."""
    rule: AccountRule = Settings.of(store.snapshot).accounts
    claims: dict[tuple[str | None, str | None], int] = {}
    for item in items:
        if (item.writer, item.account) not in claims:
            claims[item.writer, item.account] = claim_key(item, rule)
    where = digest(search.layout, *map(float, search.region or ()))
    return with_columns(
        Entry,
        to_columns(Item, items),
        layout=search.layout,
        region=search.region and tuple(search.region),
        key=[item_key(item.item) for item in items],
        claim=[claims[item.writer, item.account] for item in items],
        fingerprint=[digest(where, *_all_that_is_said(item)) for item in items],
    )


def _list(store: Store, sources: Sequence[Source], search: Search, limits: Limits, shape: Shaper) -> Listing:
    listing = Listing()

    def wanted() -> Iterator[Item]:
        for source in sources:
            for listed in list_items(source):
                if isinstance(listed, Notice):
                    listing.notices.append(listed.text)
                elif isinstance(listed, PassedOver):
                    listing.passed_over[listed.reason] += 1
                elif reason := limits.excludes(listed):
                    listing.passed_over[reason] += 1
                else:
                    yield listed

    items = wanted()
    while some := list(islice(items, VERDICTS.full)):
        listing.segments += store.write(VERDICTS, shape(store, some, search), scratch=True)
    return listing
