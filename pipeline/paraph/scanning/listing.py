"""The first stage of a scan: which items it takes."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from paraph.archive.items import Item
from paraph.archive.listing import Source
from paraph.errors import ParaphError
from paraph.options import Search
from paraph.places import Place
from paraph.runtime.listing import Listing, list_archive
from paraph.runtime.session import Session
from paraph.store.columns import to_columns, with_columns
from paraph.store.keys import ALL_KEYS, item_key, number
from paraph.store.scratch import LISTED
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import ItemRow
from paraph.store.versions import Settings
from paraph.workspace.items import fingerprints, item_rows
from paraph.workspace.mandates import claim_key
from paraph.workspace.on_us import with_serials_apart


@dataclass(frozen=True)
class Scope:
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


def list_scope(
    session: Session, archive: Place, sources: Sequence[Source], search: Search, scope: Scope
) -> Listing:
    """Its segments are `LISTED`."""
    return list_archive(session, archive, sources, partial(_write, search=search), scope.excludes)


def write_listed(store: Store, rows: Sequence[ItemRow]) -> list[Segment]:
    """`LISTED` rows for items that the scan adds. Where the archive lists one too, the archive counts."""
    rule = Settings.of(store.snapshot).accounts
    columns = with_columns(
        ItemRow,
        to_columns(ItemRow, rows),
        key=[item_key(row.item_id) for row in rows],
        claim=[claim_key(row.item, rule) for row in rows],
        fingerprint=[fingerprints([row.item], row.search)[0] for row in rows],
        revision=-1,
    )
    return store.write(LISTED, columns)


def _write(store: Store, items: list[Item], search: Search) -> list[Segment]:
    items = with_serials_apart(store, items)
    return store.write(LISTED, item_rows(items, search, Settings.of(store.snapshot).accounts))
