"""Items that an earlier scan could not read. Nightly scans move on, so they are in no later listing."""

import datetime
from collections.abc import Iterator
from dataclasses import replace

from paraph.archive.folders.files import list_file
from paraph.archive.folders.names import needs_opening
from paraph.archive.items import Item
from paraph.archive.manifests.file_versions import with_file_versions
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.scanning.listing import Scope, write_listed
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import REPORTED, UNREAD, VERDICTS

#: A file that is still not there after so long is read only when its own archive is scanned again.
_PATIENCE = datetime.timedelta(days=30)
_ITEMS_A_TASK = 1_000


def list_unread(session: Session, scope: Scope) -> list[Segment]:
    """`LISTED` rows for the items that lately failed for a reason that may pass, of whatever archive."""
    earliest = (datetime.date.today() - _PATIENCE).isoformat()
    session.run.commit(drop=[one.name for one in session.store.segments(UNREAD) if one.tag < earliest])
    parts = align(session, _ITEMS_A_TASK, session.store.segments(UNREAD))
    return session.segments("list-unread", _unread, [part for part in parts if part.segments], scope)


def _unread(store: Store, part: Part, scope: Scope) -> list[Segment]:
    keys = set(store.read(UNREAD, part.span, among=part.segments)["key"].to_pylist())
    verdicts = [row for row in store.current(VERDICTS, keys) if not (row.erased or scope.excludes(row.item))]
    failed = [row for row in verdicts if row.retry]
    rows = [
        replace(row, item=item)
        for row, now in zip(failed, with_file_versions(row.item for row in failed), strict=True)
        for item in _worth_reading(row.item, now)
    ]
    # A scan may have read an item at last, and died before its report.
    reported = set(store.read(REPORTED, keys)["verdict_id"].to_pylist())
    rows += [row for row in verdicts if not row.retry and row.verdict_id not in reported]
    return write_listed(store, rows)


def _worth_reading(item: Item, now: Item) -> Iterator[Item]:
    is_bare_file = now == Item(now.source, now.source, now.file_version, writer=now.writer)
    if is_bare_file and needs_opening(now.source.rpartition("/")[2]):  # it may prove to hold many items
        yield from (
            one for one in list_file(now.source, now.file_version, now.writer) if isinstance(one, Item)
        )
    elif now == item or (item.offset is None and not item.packing):
        yield now  # whereas in a changed cash letter or packed file, another cheque may lie in its place
